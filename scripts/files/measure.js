// Measures the figures in docs/files.md: npm run build && node scripts/files/measure.js
// It needs 3 GB in the temporary folder and 4 GB of memory; with --many it times only the small tensors.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { arange, full } from 'omtensor';
import { loadTensor, loadTensors, saveTensor, saveTensors } from 'omtensor/io';

const GIB = 2 ** 30;
const RUNS = 5;
const ROUNDS = 40;

async function timed(act) {
  const start = performance.now();
  const result = await act();
  return { result, ms: performance.now() - start };
}

/** Each runs in a process of its own, so that it starts with untouched memory and its peak is its own. */
const jobs = {
  readFile: (path) => timed(() => readFile(path)),
  save(path, gibibytes) {
    const t = arange(0, (gibibytes * GIB) / 4, 1, 'int32');
    return timed(() => saveTensor(path, t));
  },
  async load(path) {
    const { result, ms } = await timed(() => loadTensor(path));
    for (let index = result.size - 1; index >= 0; index -= 100_003) assert.equal(result.get(index), index);
    return { ms };
  },
};

const inChild = (...args) => JSON.parse(execFileSync(process.execPath, [fileURLToPath(import.meta.url), ...args]));
const median = (runs) => runs.toSorted((a, b) => a.ms - b.ms)[runs.length >> 1].ms;
const overhead = (runs, gibibytes) => Math.round((Math.max(...runs.map((run) => run.peak)) - gibibytes * GIB) / 1e6);

function measureLarge(path, gibibytes) {
  const save = inChild('save', path, gibibytes);
  const [loads, reads] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    loads.push(inChild('load', path));
    // fs.readFile refuses 2 GiB and more.
    if (gibibytes < 2) reads.push(inChild('readFile', path));
  }
  rmSync(path);
  return {
    'load ms': Math.round(median(loads)),
    'vs readFile': reads.length > 0 ? Number((median(loads) / median(reads)).toFixed(2)) : '-',
    'load peak - size, MB': overhead(loads, gibibytes),
    'save ms': Math.round(save.ms),
    'save peak - size, MB': overhead([save], gibibytes),
  };
}

async function saveMany(path, count) {
  const tensors = new Map(Array.from({ length: count }, (_, index) => [`layer.${index}.weight`, full([4, 4], index)]));
  await saveTensors(path, tensors);
  for (const t of tensors.values()) t.dispose();
  return path;
}

/** Ten loads of the small file take turns with one of the large, so both meet the same noise and collections. */
async function measureMany(stem, format) {
  const small = await saveMany(`${stem}-small.${format}`, 1000);
  const large = await saveMany(`${stem}-large.${format}`, 10_000);
  const loadEach = (paths) =>
    timed(async () => {
      for (const path of paths) (await loadTensors(path)).dispose();
    });
  const [tens, ones] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    tens.push(await loadEach(Array(10).fill(small)));
    ones.push(await loadEach([large]));
  }
  const [few, many] = [median(tens) / 10, median(ones)];
  const rounded = (value) => Number(value.toFixed(1));
  return { '1,000: ms': rounded(few), '10,000: ms': rounded(many), ratio: rounded(many / few) };
}

const [job, ...args] = process.argv.slice(2);
if (job in jobs) {
  const { ms } = await jobs[job](...args);
  console.log(JSON.stringify({ ms, peak: process.resourceUsage().maxRSS * 1024 }));
} else {
  const folder = mkdtempSync(join(tmpdir(), 'omtensor-'));
  try {
    console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0].model}`);
    const rows = {};
    for (const format of ['safetensors', 'npz']) rows[format] = await measureMany(join(folder, 'many'), format);
    console.table(rows);
    for (const gibibytes of job === '--many' ? [] : [1, 2.5]) {
      const formats = ['npy', 'safetensors', 'npz'];
      const measure = (format) => [`${gibibytes} GiB .${format}`, measureLarge(join(folder, `a.${format}`), gibibytes)];
      console.table(Object.fromEntries(formats.map(measure)));
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}

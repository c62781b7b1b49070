// Measures the figures in docs/files.md: npm run build && node scripts/files/measure.js
// It needs 3 GB in the temporary folder and 4 GB of memory.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { arange, full } from 'omtensor';
import { loadTensor, loadTensors, saveTensor, saveTensors } from 'omtensor/io';
import { Bench } from 'tinybench';

const GIB = 2 ** 30;
const RUNS = 5;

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

async function measureMany(stem, format) {
  const bench = new Bench({ time: 1500, iterations: RUNS, warmupIterations: 3, throws: true });
  for (const count of [1000, 10_000]) {
    const path = `${stem}${count}.${format}`;
    const tensors = new Map(
      Array.from({ length: count }, (_, index) => [`layer.${index}.weight`, full([4, 4], index)]),
    );
    await saveTensors(path, tensors);
    for (const t of tensors.values()) t.dispose();
    bench.add(`${count}`, async () => (await loadTensors(path)).dispose());
  }
  const [few, many] = (await bench.run()).map((task) => task.result.latency.mean);
  return {
    '1,000: ms': Number(few.toFixed(1)),
    '10,000: ms': Number(many.toFixed(1)),
    ratio: Number((many / few).toFixed(1)),
  };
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

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { attempt, countOption, describeMachine, runCommand } from '../common/command.js';
import { time } from '../common/markdown.js';
import {
  BANDWIDTH_WORKLOADS,
  FAMILY_WORKLOADS,
  HANDLE_WORKLOADS,
  HEADLINE_WORKLOADS,
  labelOf,
  matches,
  prepare,
} from '../common/omtensor.js';
import { freshSeed } from '../common/random.js';
import { drawChart } from './chart.js';
import { bareCopy, defaultThreads, oneThread } from './contenders.js';
import { FOOTPRINTS } from './footprint.js';
import { buildBaseline } from './peers/c.js';
import { libraries, plainLoop } from './peers/libraries.js';
import { startNumpy } from './peers/numpy.js';
import { toMarkdown } from './report.js';
import { atOtherSizes } from './sizes.js';
import { bestJsPeer, lostRows, meanSpeedups, speedups } from './summary.js';

const usage = `Usage: npm start -- [filter] [options]

Times omtensor beside other JS libraries, native NumPy ($PYTHON, or python3) and C ($CC, or cc).

  filter        run only the rows whose name holds this text, or one group:
                headline, sizes, families, handles, bandwidth or footprint
  --seed N      choose the other sizes (by default, fresh ones each run)
  --rounds N    time each row N times over and keep each contender's best median (default 2)
  --chart FILE  also draw the headline rows as an SVG
  --json        print JSON, with times in nanoseconds, in place of Markdown`;

const MILLISECONDS_PER_TIMING = 60;

/** Nanoseconds per contender. They take turns, so that a busy moment on the machine does not count against one. */
async function race(workload, contenders, rounds) {
  const prepared = prepare(workload);
  const entries = new Map();
  for (const { name, enter } of contenders) {
    await attempt(`${labelOf(workload)}, ${name}`, async () => {
      const entry = await enter(workload, prepared);
      if (entry) entries.set(name, entry);
    });
  }
  const times = {};
  try {
    for (let round = 0; round < rounds; round++) {
      for (const [name, entry] of entries) {
        times[name] = Math.min(times[name] ?? Infinity, await entry.time(MILLISECONDS_PER_TIMING));
        await setImmediate();
      }
    }
  } finally {
    prepared.dispose();
  }
  return times;
}

async function measureRow(workload, { rivals, yardstick }, rounds) {
  const label = labelOf(workload);
  const contenders = [oneThread, defaultThreads, ...rivals.filter(Boolean)];
  const times = (await attempt(label, () => race(workload, contenders, rounds))) ?? {};
  const progress = Object.entries(times).map(([name, nanoseconds]) => `${name} ${time(nanoseconds)}`);
  console.error(`${label}: ${progress.join('; ')}`);
  if (yardstick) return { label, times, overYardstick: speedups(times, times[yardstick]) };
  const peer = bestJsPeer(workload.operation.name, times);
  return {
    label,
    times,
    bestJsPeer: peer,
    overJs: speedups(times, times[peer]),
    overNumpy: speedups(times, times.NumPy),
  };
}

function planGroups(seed, numpy, baseline) {
  const rivals = [...libraries, plainLoop, numpy];
  return {
    headline: { title: 'The 22 workloads', workloads: HEADLINE_WORKLOADS, rivals },
    sizes: { title: 'The same operations at other sizes', workloads: atOtherSizes(seed), rivals },
    families: { title: 'Other operations', workloads: FAMILY_WORKLOADS, rivals },
    handles: {
      title: 'The C API: create and destroy',
      workloads: HANDLE_WORKLOADS,
      rivals: [baseline],
      yardstick: 'C',
    },
    bandwidth: {
      title: 'Beside a memory.copy that reads and writes as many bytes',
      workloads: BANDWIDTH_WORKLOADS,
      rivals: [bareCopy],
      yardstick: bareCopy.name,
    },
  };
}

async function measureGroups(plans, selected, rounds) {
  const groups = {};
  for (const [key, plan] of Object.entries(plans)) {
    const rows = [];
    for (const workload of plan.workloads) {
      if (selected(key, labelOf(workload))) rows.push(await measureRow(workload, plan, rounds));
    }
    if (rows.length > 0) groups[key] = { title: plan.title, yardstick: plan.yardstick, rows };
  }
  return groups;
}

async function measureFootprints(selected) {
  const rows = [];
  for (const { label, unit, measure } of FOOTPRINTS) {
    if (selected('footprint', label)) await attempt(label, () => rows.push({ label, unit, value: measure() }));
  }
  return rows;
}

function peerVersions(numpy) {
  const { dependencies } = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8'));
  const names = ['numpy-ts', '@tensorflow/tfjs-backend-wasm', 'ndarray-ops'];
  return {
    ...Object.fromEntries(names.map((name) => [name, dependencies[name]])),
    ...(numpy && { NumPy: numpy.version }),
  };
}

async function measure({ filter, chart, ...options }) {
  const seed = countOption('seed', options.seed);
  const rounds = countOption('rounds', options.rounds);
  const selected = (group, label) => group === filter || matches(label, filter);
  const folder = mkdtempSync(join(tmpdir(), 'omtensor-bench-'));
  const numpy = await startNumpy(folder);
  let groups;
  try {
    groups = await measureGroups(planGroups(seed, numpy, buildBaseline(folder)), selected, rounds);
  } finally {
    numpy?.stop();
    rmSync(folder, { recursive: true });
  }
  const footprints = await measureFootprints(selected);
  if (Object.keys(groups).length + footprints.length === 0) throw new Error(`no row matches "${filter}"`);

  const machine = describeMachine();
  const raced = Object.values(groups).filter((group) => !group.yardstick);
  const means = raced.map(({ title, rows }) => ({
    title,
    overJs: meanSpeedups(rows, 'overJs'),
    overNumpy: meanSpeedups(rows, 'overNumpy'),
  }));
  if (chart) {
    await attempt('chart', () => {
      if (!groups.headline) throw new Error(`no headline row matches "${filter}"`);
      writeFileSync(chart, drawChart(groups.headline.rows, means[0], machine));
    });
  }
  const lost = lostRows(raced.flatMap((group) => group.rows));
  return { machine, versions: peerVersions(numpy), seed, means, lost, groups, footprints };
}

await runCommand({
  usage,
  options: {
    seed: { type: 'string', default: freshSeed() },
    rounds: { type: 'string', default: '2' },
    chart: { type: 'string' },
  },
  measure,
  toMarkdown,
});

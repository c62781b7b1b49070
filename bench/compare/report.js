import { page, ratio, table, time } from '../common/markdown.js';
import { formatNumber } from '../common/omtensor.js';
import { defaultThreads, oneThread } from './contenders.js';
import { libraries, plainLoop } from './peers/libraries.js';

const pair = (speedup) => (speedup ? `${ratio(speedup.oneThread)} / ${ratio(speedup.defaultThreads)}` : '');
const workload = { Workload: (row) => `\`${row.label}\`` };

function timeColumns(...others) {
  const names = [oneThread.name, defaultThreads.name, ...others];
  return Object.fromEntries(names.map((name) => [name, (row) => time(row.times[name])]));
}

const PEER_COLUMNS = {
  ...workload,
  ...timeColumns(...libraries.map(({ name }) => name), plainLoop.name, 'NumPy'),
  'Over best JS peer': (row) => pair(row.overJs),
  'Over NumPy': (row) => pair(row.overNumpy),
};

const against = (name) => ({
  ...workload,
  ...timeColumns(name),
  [`Over ${name}`]: (row) => pair(row.overYardstick),
});

/** The comparison as Markdown. */
export function toMarkdown({ machine, versions, seed, means, lost, groups, footprints }) {
  const peers = Object.entries(versions).map((entry) => entry.join(' '));
  return page(
    `${machine}. ${peers.join(', ')}. Seed ${seed}.`,
    'Times are medians, with the result allocated and freed. Speed-ups are on 1 thread / on the default threads.',
    table('Geometric means', means, {
      Workloads: (row) => row.title,
      'Over best JS peer': (row) => pair(row.overJs),
      Rows: (row) => row.overJs?.rows ?? '',
      'Over NumPy': (row) => pair(row.overNumpy),
      'Rows with NumPy': (row) => row.overNumpy?.rows ?? '',
    }),
    table('Rows lost', lost, { ...workload, To: (row) => row.to, 'Speed-up': pair }),
    ...Object.values(groups).map(({ title, yardstick, rows }) =>
      table(title, rows, yardstick ? against(yardstick) : PEER_COLUMNS),
    ),
    table('Footprint', footprints, {
      Cost: (row) => row.label,
      Measured: (row) => `${formatNumber(row.value)} ${row.unit}`,
    }),
  );
}

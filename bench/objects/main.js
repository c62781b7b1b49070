import { box, types } from '../../dist/node/objects.js';
import { attempt, describeMachine, runCommand } from '../common/command.js';
import { page, ratio, table, time } from '../common/markdown.js';
import { keep, matches, timeJob } from '../common/omtensor.js';

const usage = `Usage: npm run objects -- [filter] [--json]

Times omtensor/objects beside the JS equivalents, per item, at 10^5 and 10^6 items.`;

const COUNTS = [1e5, 1e6];
const MILLISECONDS_PER_TIMING = 300;

const range = (count, item) => Array.from({ length: count }, (_, i) => item(i));

/** Visits every index once, out of order: 7919 is prime to both counts. */
const scatter = (i, count) => (i * 7919) % count;

function lookUp(keyOf) {
  return (count) => {
    const map = new Map(range(count, (i) => [keyOf(i), i + 0.5]));
    const dict = box(map);
    const keys = range(count, (i) => keyOf(scatter(i, count)));
    return {
      held: [dict],
      omtensor() {
        let sum = 0;
        for (const key of keys) {
          const value = dict.getItem(key);
          sum += value.toJS();
          value.dispose();
        }
        return sum;
      },
      js() {
        let sum = 0;
        for (const key of keys) sum += map.get(key);
        return sum;
      },
    };
  };
}

// Each makes two functions that handle `count` items and return the same number. `held` is freed afterwards.
const ROWS = {
  'retain and release, beside a counted JS reference'(count) {
    const objects = range(count, (i) => box(i + 0.5));
    const counted = range(count, () => ({ count: 1 }));
    return {
      held: objects,
      omtensor() {
        for (const object of objects) object.retain().dispose();
        return objects[0].refCount;
      },
      js() {
        for (const object of counted) {
          object.count++;
          keep(object);
          object.count--;
        }
        return counted[0].count;
      },
    };
  },
  'list append and free, beside Array push': (count) => ({
    held: [],
    omtensor() {
      const list = types.list.call();
      for (let i = 0; i < count; i++) list.append(i + 0.5);
      const { length } = list;
      list.dispose();
      return length;
    },
    js() {
      const array = [];
      for (let i = 0; i < count; i++) array.push(i + 0.5);
      keep(array);
      return array.length;
    },
  }),
  'dict look-up by int, beside Map get': lookUp(BigInt),
  'dict look-up by str, beside Map get': lookUp((i) => `key${i}`),
};

function perItem(setUp, count) {
  const { omtensor, js, held } = setUp(count);
  try {
    const [ours, theirs] = [omtensor(), js()];
    if (ours !== theirs) throw new Error(`omtensor gave ${ours} where JS gave ${theirs}`);
    const timeOf = (run) => timeJob({ run, release: keep }, MILLISECONDS_PER_TIMING) / count;
    return { count, omtensor: timeOf(omtensor), js: timeOf(js) };
  } finally {
    for (const object of held) object.dispose();
  }
}

async function measure({ filter }) {
  const selected = Object.entries(ROWS).filter(([label]) => matches(label, filter));
  if (selected.length === 0) throw new Error(`no row matches "${filter}"`);
  const rows = [];
  for (const [label, setUp] of selected) {
    console.error(label);
    await attempt(label, () => rows.push({ label, perItem: COUNTS.map((count) => perItem(setUp, count)) }));
  }
  return { machine: describeMachine(), rows };
}

function toMarkdown({ machine, rows }) {
  const columns = (side, heading) => ({
    [`${heading}, 10^5`]: ({ perItem }) => time(perItem[0][side]),
    [`${heading}, 10^6`]: ({ perItem }) => time(perItem[1][side]),
    [`${heading}, growth`]: ({ perItem }) => ratio(perItem[1][side] / perItem[0][side]),
  });
  const headings = { Job: (row) => row.label, ...columns('omtensor', 'omtensor'), ...columns('js', 'JS') };
  return page(`${machine}.`, table('Time per item', rows, headings));
}

await runCommand({ usage, measure, toMarkdown });

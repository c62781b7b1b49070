import { setImmediate } from 'node:timers/promises';
import { attempt, countOption, describeMachine, runCommand } from '../common/command.js';
import { memoryCopy } from '../common/memory-copy.js';
import { matches, om, timeJob } from '../common/omtensor.js';
import { inFreshProcess } from '../common/process.js';
import { freshSeed } from '../common/random.js';
import { drawSizes, Matrices, variantsOf } from './cases.js';
import { OPERATIONS, unswept, withJob } from './operations.js';
import { GAP_LIMIT, toMarkdown } from './report.js';

const usage = `Usage: npm run sweep -- [filter] [options]

Times every operation over dtypes, sizes and layouts, and ranks the rows that cost the most.

  filter       run only the operations whose name holds this text
  --seed N     choose the shapes (by default, fresh ones each run)
  --threads N  use at most N threads
  --full       cross every dtype with every layout, where by default one varies at a time
  --top N      the length of each ranking (default 25)
  --json       print every row as JSON, with times in nanoseconds`;

/** Every row gets a glance. One that seems too slow gets a second look, in case it was warming up or interrupted. */
const GLANCE_MILLISECONDS = 2;
const SECOND_LOOK_MILLISECONDS = 4;

const copyTimes = new Map();

function copyNanoseconds(bytes) {
  if (!copyTimes.has(bytes)) copyTimes.set(bytes, timeJob(memoryCopy(bytes), GLANCE_MILLISECONDS));
  return copyTimes.get(bytes);
}

/** The rows of one operation at one shape. */
async function sweepVariants(operation, size, matrices, full) {
  const perCall = operation.perCall || size === 'tiny';
  const rows = [];
  let siblingCost;
  for (const variant of variantsOf(operation, full)) {
    await withJob(operation, matrices, variant, ({ job, bytes }) => {
      const units = perCall ? 1 : bytes;
      let nanoseconds = timeJob(job, GLANCE_MILLISECONDS);
      if (!siblingCost || nanoseconds / units > GAP_LIMIT * siblingCost) {
        nanoseconds = Math.min(nanoseconds, timeJob(job, SECOND_LOOK_MILLISECONDS));
      }
      const overSibling = siblingCost ? nanoseconds / units / siblingCost : null;
      const overCopy = perCall || bytes === 0 ? null : nanoseconds / copyNanoseconds(bytes);
      siblingCost ??= nanoseconds / units;
      rows.push({
        name: operation.name,
        ...variant,
        shape: matrices.shape,
        perCall,
        bytes,
        nanoseconds,
        overSibling,
        overCopy,
      });
    }).catch((error) => {
      throw new Error(`${variant.layout} ${variant.dtype}[${matrices.shape}]: ${error.message}`);
    });
  }
  return rows;
}

const takes = (operation, size) => operation.sizes?.includes(size) ?? (!operation.perCall || size !== 'narrow');

async function measure({ filter, full, ...options }) {
  const seed = countOption('seed', options.seed);
  const top = countOption('top', options.top);
  const threads = options.threads && countOption('threads', options.threads);
  const operations = OPERATIONS.filter(({ name }) => matches(name, filter));
  if (operations.length === 0) throw new Error(`no operation matches "${filter}"`);
  om.configure({ threads });

  const sizes = drawSizes(seed).map(({ size, shape }) => ({ size, matrices: new Matrices(shape) }));
  const rows = [];
  const firstCalls = [];
  for (const [done, operation] of operations.entries()) {
    const { name } = operation;
    console.error(`${done + 1}/${operations.length} ${name}`);
    await attempt(name, async () => {
      const taken = sizes.filter(({ size }) => takes(operation, size));
      for (const { size, matrices } of taken) rows.push(...(await sweepVariants(operation, size, matrices, full)));
      if (operation.perCall) return;
      const { shape } = (taken.find(({ size }) => size === 'large') ?? taken.at(-1)).matrices;
      const request = { name, shape, threads };
      firstCalls.push({
        name,
        shape,
        ...inFreshProcess(new URL('first-call.js', import.meta.url), JSON.stringify(request)),
      });
    });
    await setImmediate();
  }
  for (const { matrices } of sizes) matrices.dispose();
  return { machine: describeMachine(), seed, threads, top, rows, firstCalls, unswept: unswept() };
}

await runCommand({
  usage,
  options: {
    seed: { type: 'string', default: freshSeed() },
    threads: { type: 'string' },
    full: { type: 'boolean' },
    top: { type: 'string', default: '25' },
  },
  measure,
  toMarkdown,
});

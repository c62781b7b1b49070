import { setImmediate } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import {
  BANDWIDTH_WORKLOADS,
  BENCH_DTYPES,
  type BenchDtype,
  describeError,
  FAMILY_WORKLOADS,
  formatNumber,
  formatRatio,
  formatTime,
  HANDLE_WORKLOADS,
  HEADLINE_WORKLOADS,
  LOOP_DTYPES,
  labelOf,
  matches,
  prepare,
  sizeOf,
  timeJob,
  type Workload,
} from '../bench/index.js';
import { configure } from '../index.js';

const MILLISECONDS_PER_TIMING = 80;
/** At 8 bytes each, the largest row's inputs and result still fit in the heap. */
const MAX_ELEMENTS = 2 ** 26;

const HELP = `Usage: omtensor bench [filter] [options]

Times operations beside a plain JS loop, after checking that the two agree. omtensor's time includes allocating and
freeing the result; the loop writes into an array made beforehand. GB/s counts the bytes of the inputs and the result.

  filter         run only the rows whose name holds this text, such as "sum" or "transpose"
  --shape SHAPE  run each operation that takes this shape, such as 1000,768 or 640x640x3 (at most 2^26 elements)
  --dtype DTYPE  run each operation that takes this dtype:
                 ${BENCH_DTYPES.join(', ')}
  --threads N    use at most N threads; 1 starts no workers
  --json         print the rows as JSON, with times in nanoseconds
  -h, --help     show this text`;

interface Measurement {
  nanoseconds: number;
  gigabytesPerSecond: number | null;
  loopNanoseconds: number;
  speedup: number;
}

const isCount = (text: string) => /^[1-9]\d*$/.test(text);

function parseShape(text: string): number[] {
  const lengths = text.replace(/^\[(.*)\]$/, '$1').split(/\s*[,x]\s*/);
  if (!lengths.every(isCount)) {
    throw new Error(`--shape takes positive whole numbers, such as 1000,768, not ${JSON.stringify(text)}`);
  }
  const shape = lengths.map(Number);
  if (shape.length > 32) throw new Error(`--shape takes at most 32 axes, not ${shape.length}`);
  if (sizeOf(shape) > MAX_ELEMENTS)
    throw new Error(`--shape takes at most ${MAX_ELEMENTS} elements, and ${text} has more`);
  return shape;
}

function parseDtype(text: string): BenchDtype {
  const dtype = BENCH_DTYPES.find((name) => name === text);
  if (!dtype) throw new Error(`--dtype takes one of ${BENCH_DTYPES.join(', ')}, not ${JSON.stringify(text)}`);
  return dtype;
}

function parseThreads(text: string): number {
  if (!isCount(text)) throw new Error(`--threads takes a positive whole number, not ${JSON.stringify(text)}`);
  return Number(text);
}

function selectWorkloads(filter: string, shape?: number[], dtype?: BenchDtype): Workload[] {
  const selected = new Map<string, Workload>();
  for (const usual of [...HANDLE_WORKLOADS, ...HEADLINE_WORKLOADS, ...FAMILY_WORKLOADS, ...BANDWIDTH_WORKLOADS]) {
    const { operation } = usual;
    const workload = { operation, shape: shape ?? usual.shape, dtype: dtype ?? usual.dtype };
    if (operation.fixedDtype && workload.dtype !== usual.dtype) continue;
    if (operation.fits && !operation.fits(workload.shape)) continue;
    if (matches(labelOf(workload), filter)) selected.set(labelOf(workload), workload);
  }
  if (selected.size === 0) {
    const limits = [shape && `shape [${shape}]`, dtype && `dtype ${dtype}`].filter(Boolean).join(' and ');
    throw new Error(
      `no row${limits && ` with ${limits}`} matches ${JSON.stringify(filter)}; leave the filter out to see them all`,
    );
  }
  return [...selected.values()];
}

function measure(workload: Workload): Measurement {
  const prepared = prepare(workload);
  try {
    const { job, bytes } = prepared.verified();
    const nanoseconds = timeJob(job, MILLISECONDS_PER_TIMING);
    const loopNanoseconds = timeJob(prepared.loop, MILLISECONDS_PER_TIMING);
    const gigabytesPerSecond = bytes === null ? null : bytes / nanoseconds;
    return { nanoseconds, gigabytesPerSecond, loopNanoseconds, speedup: loopNanoseconds / nanoseconds };
  } finally {
    prepared.dispose();
  }
}

function tryMeasure(workload: Workload): Measurement | { error: string } {
  try {
    return measure(workload);
  } catch (error) {
    return { error: describeError(error) };
  }
}

const columns = (...cells: string[]) => cells.map((cell) => cell.padStart(10)).join('');

function describe(row: Measurement | { error: string }): string {
  if ('error' in row) return `  failed: ${row.error}`;
  const rate = row.gigabytesPerSecond === null ? '' : formatNumber(row.gigabytesPerSecond);
  return columns(formatTime(row.nanoseconds), rate, formatTime(row.loopNanoseconds), formatRatio(row.speedup));
}

/** Runs `omtensor bench` with the arguments that follow those words. Throws on a bad option, or at the end if a row failed. */
export async function runBench(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      shape: { type: 'string' },
      dtype: { type: 'string' },
      threads: { type: 'string' },
      json: { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help) return console.log(HELP);
  const shape = values.shape === undefined ? undefined : parseShape(values.shape);
  const dtype = values.dtype === undefined ? undefined : parseDtype(values.dtype);
  const workloads = selectWorkloads(positionals.join(' '), shape, dtype);
  if (values.threads !== undefined) configure({ threads: parseThreads(values.threads) });

  // The table is the progress report, so with --json it goes to stderr.
  const print = values.json ? console.error : console.log;
  const width = Math.max(...workloads.map((workload) => labelOf(workload).length));
  const loopDtype = dtype && LOOP_DTYPES[dtype];
  if (loopDtype) print(`The JS loops hold ${dtype} values as ${loopDtype}.`);
  print(`${workloads.length} rows`.padEnd(width) + columns('omtensor', 'GB/s', 'JS loop', 'speed-up'));
  const rows = [];
  for (const workload of workloads) {
    const row = tryMeasure(workload);
    print(labelOf(workload).padEnd(width) + describe(row));
    rows.push({ name: workload.operation.name, shape: workload.shape, dtype: workload.dtype, ...row });
    // Lets output through a pipe, and worker start-up, go ahead between rows.
    await setImmediate();
  }
  if (values.json) console.log(JSON.stringify(rows, null, 2));
  const failures = rows.filter((row) => 'error' in row).length;
  if (failures > 0) throw new Error(`${failures} of ${rows.length} rows failed`);
}

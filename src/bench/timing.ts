import { Bench } from 'tinybench';

/** One way of doing a job. Making the result and releasing it are timed together. */
export interface Timed<Result = unknown> {
  run(): Result;
  release(result: Result): void;
}

/** Long enough that reading the clock is under a thousandth of a sample. */
const SAMPLE_MILLISECONDS = 0.2;
const MIN_SAMPLES = 3;

let repeaters = 0;

/**
 * Compiles a loop for this job alone. A loop shared by all jobs would call them indirectly, which costs as much as the
 * quickest of them. The serial number keeps V8 from reusing an earlier loop's code and type feedback.
 */
function compileRepeater({ run, release }: Timed): (calls: number) => void {
  const source = `return function repeat${repeaters++}(calls) { while (calls-- > 0) release(run()); }`;
  return new Function('run', 'release', source)(run, release);
}

function medianMilliseconds(task: () => void, time: number, iterations: number): number {
  const bench = new Bench({ time, iterations, warmup: false, throws: true });
  const result = bench.add('job', task, { async: false }).runSync()[0]?.result;
  if (result?.state !== 'completed') throw new Error(`timing ended in the state "${result?.state}"`);
  return result.latency.p50;
}

/** The median nanoseconds of one run and release, sampled for `milliseconds` after a warm-up of half as long. */
export function timeJob(job: Timed, milliseconds: number): number {
  const repeat = compileRepeater(job);
  let calls = 1;
  const sample = () => repeat(calls);
  // The batch is sized twice, because the job speeds up as V8 optimises it.
  for (let pass = 0; pass < 2; pass++) {
    const batch = medianMilliseconds(sample, milliseconds / 4, 1);
    if (batch > 10 * milliseconds && calls === 1) return medianMilliseconds(sample, 0, 1) * 1e6;
    calls = Math.ceil((calls * SAMPLE_MILLISECONDS) / Math.max(batch, 1e-5));
  }
  return (medianMilliseconds(sample, milliseconds, MIN_SAMPLES) * 1e6) / calls;
}

const kept: unknown[] = [null];

/** The release for a result that the garbage collector owns: storing it keeps V8 from skipping the work. */
export function keep(result: unknown): void {
  kept[0] = result;
}

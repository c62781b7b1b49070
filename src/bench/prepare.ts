import { scope, type Tensor } from '../index.js';
import type { BenchDtype, Numbers, Trial } from './operation.js';
import { keep, type Timed } from './timing.js';
import type { Workload } from './workloads.js';

/** A workload with its inputs made and its reference result known. */
export interface Prepared {
  /** Copies of the inputs, for other libraries. */
  inputs: { values: Numbers; shape: number[]; dtype: string }[];
  loop: Timed<Numbers>;
  /** Throws, naming `who`, unless `actual` agrees with the plain loop's result. */
  check(who: string, actual: ArrayLike<number | bigint>): void;
  /** Runs omtensor once and checks it. Gives the job, and the bytes it reads and writes if it touches data. */
  verified(): { job: Timed; bytes: number | null };
  /** Frees the input tensors. */
  dispose(): void;
}

/** What a plain loop holds in place of a dtype that has no typed array of numbers. */
export const LOOP_DTYPES: Partial<Record<string, BenchDtype>> = {
  float16: 'float32',
  bfloat16: 'float32',
  int64: 'float64',
  uint64: 'float64',
};

/** Room for two roundings to a narrow float; otherwise for sums and pixel positions worked out in float32. */
const TOLERANCES: Partial<Record<BenchDtype, number>> = { float16: 2 ** -9, bfloat16: 2 ** -6 };
const DEFAULT_TOLERANCE = 1e-3;

/** The first place where two results differ by more than `tolerance`, relative to that value and the mean one; or -1. */
function firstDifference(actual: ArrayLike<number | bigint>, expected: Numbers, tolerance: number): number {
  let total = 0;
  for (let i = 0; i < expected.length; i++) total += Math.abs(expected[i]);
  const typical = total / expected.length;
  for (let i = 0; i < expected.length; i++) {
    if (!(Math.abs(Number(actual[i]) - expected[i]) <= tolerance * (Math.abs(expected[i]) + typical))) return i;
  }
  return -1;
}

/** Makes a workload's inputs and runs its plain loop. The caller disposes the result. */
export function prepare({ operation, shape, dtype }: Workload): Prepared {
  function numbersOf(tensor: Tensor): Numbers {
    const wider = operation.fixedDtype && tensor.dtype === 'float16' ? undefined : LOOP_DTYPES[tensor.dtype];
    return scope(() => (wider ? tensor.cast(wider) : tensor).toTypedArray() as Numbers);
  }

  const { tensors, inputs, run, expected } = scope(() => {
    const tensors = operation.inputs(shape, dtype);
    const inputs = tensors.map((input) => ({ values: numbersOf(input), shape: [...input.shape], dtype: input.dtype }));
    const run = operation.loop(
      inputs.map((input) => input.values),
      shape,
    );
    return { tensors, inputs, run, expected: run().slice() };
  });

  function check(who: string, actual: ArrayLike<number | bigint>): void {
    if (actual.length !== expected.length) {
      throw new Error(`${who} gave ${actual.length} elements where the plain loop gave ${expected.length}`);
    }
    if (operation.values === 'unspecified') return;
    const tolerance = operation.values === 'rounded' ? (TOLERANCES[dtype] ?? DEFAULT_TOLERANCE) : 0;
    const at = firstDifference(actual, expected, tolerance);
    if (at >= 0)
      throw new Error(`${who} gave ${actual[at]} at element ${at} where the plain loop gave ${expected[at]}`);
  }

  function verified() {
    const job: Trial = operation.omtensor(tensors, shape, dtype);
    const result = job.run();
    try {
      return scope(() => {
        const output = job.view(result);
        check('omtensor', numbersOf(output));
        const bytes = [...tensors, output].reduce((sum, tensor) => sum + tensor.nbytes, 0);
        return { job, bytes: operation.values === 'unspecified' ? null : bytes };
      });
    } finally {
      job.release(result);
    }
  }

  function dispose(): void {
    for (const tensor of tensors) tensor.dispose();
  }

  return { inputs, loop: { run, release: keep }, check, verified, dispose };
}

import { type Axes, passNumbers, readAxes, readFlag, readOptions } from '../runtime/arguments.js';
import type { DType } from '../runtime/dtypes.js';
import { enter } from '../runtime/errors.js';
import { wasm } from '../runtime/wasm.js';
import { type OutOption, passOut, resultOf } from './operands.js';
import type { SumOf } from './result-types.js';
import { pointerOf, type Tensor } from './tensor.js';

export interface ReduceOptions extends OutOption {
  /** Keeps each reduced axis, with length 1. */
  keepDims?: boolean;
}

/** An omitted or null `axis` means all axes. Each returns a new tensor that the caller disposes, or `out`. */
export class ReductionMethods<D extends DType> {
  /** The sum, pairwise for floats and in 64 bits for integers. */
  sum(axis?: Axes | null, options?: ReduceOptions): Tensor<SumOf<D>> {
    enter('sum');
    const { out, keepDims } = readOptions(options);
    const axes = readAxes(axis);
    const keepsDims = readFlag(keepDims, 'keepDims', false);
    return resultOf(wasm.sum(pointerOf(this), passNumbers(axes), keepsDims, passOut(out)), out);
  }
}

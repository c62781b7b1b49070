// For operations that read their inputs in another order than they write, and so cannot work in place.
import { DType } from '../abi/dtypes';
import { mayShareBytes } from '../tensor/layout';
import { Shape } from '../tensor/shape';
import { newTensor, Tensor } from '../tensor/tensor';
import { checkOut } from './results';

/** Where to build a result for `deliver`: `out`, of any strides, unless it overlaps `input`, or else a held tensor. */
export function targetFor(shape: Shape, dtype: DType, out: Tensor | null, input: Tensor): Tensor {
  if (out) checkOut(out, shape, dtype);
  return out && !mayShareBytes(input, out) ? out : newTensor(shape, dtype);
}

/** As `targetFor`, for kernels that write dense plain data while they read `a` and `b`. */
export function denseTargetFor(shape: Shape, dtype: DType, out: Tensor | null, a: Tensor, b: Tensor): Tensor {
  if (!out) return newTensor(shape, dtype);
  checkOut(out, shape, dtype);
  const isDirect = out.isDense && dtype != DType.String && !mayShareBytes(out, a) && !mayShareBytes(out, b);
  return isDirect ? out : newTensor(shape, dtype);
}

import { DType } from '../abi/dtypes';
import { computeTypeOf, requireReal, visitType } from '../dtype/dtype';
import { promote } from '../dtype/promotion';
import { Clip, Maximum, Minimum } from '../kernels/bounds';
import { Kernel } from '../kernels/map';
import { mapTernary } from '../kernels/ternary';
import { adoptedType, commonType } from '../tensor/scalars';
import { Flag, Tensor } from '../tensor/tensor';
import { BinaryKernels } from './arithmetic';
import { adopted, converted } from './copy';
import { combine, elementwise } from './elementwise';
import { deliver } from './results';

@final
@unmanaged
class ClipKernels {
  visit<T>(): Kernel {
    return mapTernary<Clip, T, T>();
  }
}

function bounded(x: Tensor, bound: Tensor, isUpper: bool, out: Tensor | null): Tensor {
  const dtype = commonType(x, bound);
  requireReal(dtype);
  const as = computeTypeOf(dtype);
  const kernel = isUpper
    ? visitType<BinaryKernels<Minimum>, Kernel>(as)
    : visitType<BinaryKernels<Maximum>, Kernel>(as);
  return combine(kernel, x, bound, dtype, out);
}

/** The tensors promote first, and then the scalars adopt their dtype. */
function clippedType(x: Tensor, low: Tensor, high: Tensor): DType {
  const first = low.has(Flag.Scalar) ? high : low;
  const last = low.has(Flag.Scalar) ? low : high;
  const dtype = commonType(x, first);
  return last.has(Flag.Scalar) ? adoptedType(last, dtype) : promote(dtype, last.dtype);
}

function clipped(x: Tensor, low: Tensor, high: Tensor, out: Tensor | null): Tensor {
  const dtype = clippedType(x, low, high);
  requireReal(dtype);
  const as = computeTypeOf(dtype);
  low = adopted(low, dtype);
  high = adopted(high, dtype);
  return elementwise(visitType<ClipKernels, Kernel>(as))
    .input(x, as)
    .input(low, as)
    .input(high, as)
    .run(dtype, as, out);
}

/** With one bound, this is `maximum` or `minimum`. */
export function clip(x: Tensor, low: Tensor | null, high: Tensor | null, out: Tensor | null): Tensor {
  requireReal(x.dtype);
  if (low) return deliver(high ? clipped(x, low, high, out) : bounded(x, low, false, out), out);
  if (high) return deliver(bounded(x, high, true, out), out);
  return deliver(out ? x : converted(x, x.dtype), out);
}

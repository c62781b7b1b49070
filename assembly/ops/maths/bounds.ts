import { DType } from '../../abi/dtypes';
import { computeTypeOf, isFloating, requireReal, visitType } from '../../dtype/dtype';
import { promote } from '../../dtype/promotion';
import { Kernel } from '../../kernels/map';
import { Clip, ClipToConstants, Maximum, Minimum } from '../../kernels/maths/bounds';
import { mapTernary } from '../../kernels/maths/ternary';
import { JOB_RECORD } from '../../memory/map';
import { adoptedType, commonType } from '../../tensor/scalars';
import { Flag, Tensor } from '../../tensor/tensor';
import { adopted, converted, denseAs } from '../copy';
import { combine, elementwise } from '../elementwise';
import { deliver } from '../results';
import { binaryKernel, floatKernel } from './pickers';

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
  const kernel = isUpper ? binaryKernel<Minimum>(as) : binaryKernel<Maximum>(as);
  return combine(kernel, x, bound, dtype, out);
}

/** The tensors promote first, and then the scalars adopt their dtype. */
function clippedType(x: Tensor, low: Tensor, high: Tensor): DType {
  const first = low.has(Flag.Scalar) ? high : low;
  const last = low.has(Flag.Scalar) ? low : high;
  const dtype = commonType(x, first);
  return last.has(Flag.Scalar) ? adoptedType(last, dtype) : promote(dtype, last.dtype);
}

function repeated(value: f64, as: DType): v128 {
  return as == DType.Float32 ? f32x4.splat(<f32>value) : f64x2.splat(value);
}

/** null unless `ClipToConstants` can take the bounds. */
function constantBounds(low: Tensor, high: Tensor, as: DType): ClipToConstants | null {
  if (!isFloating(as) || low.rank || high.rank) return null;
  const least = load<f64>(denseAs(denseAs(low, as), DType.Float64).data);
  const greatest = load<f64>(denseAs(denseAs(high, as), DType.Float64).data);
  if (isNaN(least) || isNaN(greatest) || reinterpret<i64>(greatest) == i64.MIN_VALUE) return null;
  const bounds = changetype<ClipToConstants>(JOB_RECORD);
  bounds.low = repeated(least, as);
  bounds.high = repeated(greatest, as);
  bounds.zero = repeated(reinterpret<i64>(least) ? -0.0 : 0.0, as);
  return bounds;
}

function clipped(x: Tensor, low: Tensor, high: Tensor, out: Tensor | null): Tensor {
  const dtype = clippedType(x, low, high);
  requireReal(dtype);
  const as = computeTypeOf(dtype);
  low = adopted(low, dtype);
  high = adopted(high, dtype);
  const bounds = constantBounds(low, high, as);
  if (bounds)
    return elementwise(floatKernel<ClipToConstants>(as), 1, changetype<usize>(bounds)).input(x, as).run(dtype, as, out);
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

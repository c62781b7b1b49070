import { DType } from '../abi/dtypes';
import { computeTypeOf, isComplex, realTypeOf, requireNumeric } from '../dtype/dtype';
import { sumTypeOf } from '../dtype/promotion';
import { Fold, foldKernel } from '../kernels/fold';
import { Sum } from '../kernels/folds';
import { Numbers } from '../memory/arguments';
import { resolveAxes } from '../tensor/shape';
import { newTensor, Tensor } from '../tensor/tensor';
import { complexPart, withUnitAxes } from '../tensor/views';
import { foldInto, reducedShape } from './fold';
import { deliver } from './results';

function sumKernel(as: DType): Fold {
  if (as == DType.Float32) return foldKernel<Sum, f32>();
  return as == DType.Float64 ? foldKernel<Sum, f64>() : foldKernel<Sum, i64>();
}

/** Held. */
export function summed(source: Tensor, axes: u32, keepsDims: bool, dtype: DType): Tensor {
  requireNumeric(source.dtype);
  const result = newTensor(reducedShape(source.shape, axes, keepsDims), dtype);
  const target = keepsDims ? result : withUnitAxes(result, axes);
  const as = computeTypeOf(realTypeOf(dtype));
  const kernel = sumKernel(as);
  if (isComplex(dtype)) {
    for (let part = 0; part < 2; part++)
      foldInto(complexPart(target, part), complexPart(source, part), axes, as, kernel, kernel);
  } else {
    foldInto(target, source, axes, as, kernel, kernel);
  }
  return result;
}

export function sum(source: Tensor, axes: Numbers | null, keepsDims: bool, out: Tensor | null): Tensor {
  return deliver(summed(source, resolveAxes(axes, source.rank), keepsDims, sumTypeOf(source.dtype)), out);
}

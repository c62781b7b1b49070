import { Reduction } from '../../abi/reductions';
import { isComplex, requireNumeric, requireReal } from '../../dtype/dtype';
import { sumTypeOf } from '../../dtype/promotion';
import { Numbers } from '../../memory/arguments';
import { resolveAxes, Shape } from '../../tensor/shape';
import { newTensor, Tensor } from '../../tensor/tensor';
import { complexPart } from '../../tensor/views';
import { copyElements } from '../copy';
import { deliver } from '../results';
import { extremeOf, truthOf } from './extremes';
import { reducedShape } from './fold';
import { meanOf, normOf } from './moments';
import { productOf, sumOf } from './sums';

/** Held. */
function reducedReals(op: Reduction, source: Tensor, axes: u32, shape: Shape): Tensor {
  switch (op) {
    case Reduction.Sum:
      return sumOf(source, axes, shape, sumTypeOf(source.dtype));
    case Reduction.Mean:
      return meanOf(source, axes, shape);
    case Reduction.Prod:
      return productOf(source, axes, shape, sumTypeOf(source.dtype));
    case Reduction.Norm:
      return normOf(source, axes, shape);
    case Reduction.Min:
    case Reduction.Max:
      return extremeOf(source, axes, shape, source.dtype, op == Reduction.Max);
    default:
      return truthOf(source, axes, shape, op == Reduction.Any);
  }
}

export function reduce(
  op: Reduction,
  source: Tensor,
  axes: Numbers | null,
  keepsDims: bool,
  out: Tensor | null,
): Tensor {
  if (op == Reduction.Sum || op == Reduction.Mean) requireNumeric(source.dtype);
  else requireReal(source.dtype);
  const mask = resolveAxes(axes, source.rank);
  const shape = reducedShape(source.shape, mask, keepsDims);
  if (!isComplex(source.dtype)) return deliver(reducedReals(op, source, mask, shape), out);
  const result = newTensor(shape, source.dtype);
  for (let part = 0; part < 2; part++)
    copyElements(complexPart(result, part), reducedReals(op, complexPart(source, part), mask, shape));
  return deliver(result, out);
}

import { ErrorCode } from '../../abi/errors';
import { fail } from '../../host';
import { Numbers } from '../../memory/arguments';
import { newShape } from '../../tensor/shape';
import { newView, Tensor } from '../../tensor/tensor';
import { withUnitAxes } from '../../tensor/views';
import { copyElements } from '../copy';
import { deliver } from '../results';
import { targetFor } from '../targets';

/**
 * Splits each axis in two, the repeat and the place within it, which makes tiling a broadcast. Only the halves longer
 * than 1 are kept, and fewer than 2^32 elements leave room for no more of those than a tensor may have.
 */
function repeatInto(result: Tensor, source: Tensor): void {
  let rank = 0;
  for (let axis = 0; axis < source.rank; axis++) {
    rank += i32(result.dim(axis) > source.dim(axis)) + i32(source.dim(axis) > 1);
  }
  const to = newView(result, rank);
  const from = newView(source, rank);
  for (let axis = 0, half = 0; axis < source.rank; axis++) {
    const dim = source.dim(axis);
    if (result.dim(axis) > dim) {
      to.setAxis(half, result.dim(axis) / dim, result.stride(axis) * dim);
      from.setAxis(half++, 1, 0);
    }
    if (dim > 1) {
      to.setAxis(half, dim, result.stride(axis));
      from.setAxis(half++, dim, source.stride(axis));
    }
  }
  copyElements(to.settle(), from.settle());
}

/** As in NumPy, `repeats` and the shape line up on the right. */
export function tile(source: Tensor, repeats: Numbers, out: Tensor | null): Tensor {
  if (repeats.length > source.rank) source = withUnitAxes(source, u32.MAX_VALUE >> (32 - repeats.length + source.rank));
  const shape = newShape();
  for (let axis = 0; axis < source.rank; axis++) {
    const at = axis + repeats.length - source.rank;
    const times = at < 0 ? 1 : repeats.at(at);
    if (times < 0) fail(ErrorCode.INVALID_ARGUMENT, 'repeats {ints} must not be negative', repeats);
    shape.push(<u64>(times * source.dim(axis)));
  }
  const result = targetFor(shape, source.dtype, out, source);
  if (result.count) repeatInto(result, source);
  return deliver(result, out);
}

import { countOf } from '../runtime/shapes.js';
import type { Tensor } from '../tensor/index.js';
import type { Steps } from './steps.js';
import { elementBytes, type TensorType } from './stored.js';

/** Large enough that a transposing copy works on whole cache lines, and small beside a tensor worth splitting. */
const SLAB_BYTES = 2 ** 24;

/** A tensor on its way to a file, which need never be dense in memory as a whole. */
export interface TensorFeed extends TensorType {
  readonly name: string | undefined;
  /** Lends dense, non-empty pieces that together are the elements in C order. May be called again. */
  forEachPiece(visit: (piece: Tensor) => Steps): Steps;
}

/** Borrows `source`, which must outlive the feed. */
export function feedOf(name: string | undefined, source: Tensor): TensorFeed {
  return {
    name,
    dtype: source.dtype,
    shape: source.shape,
    forEachPiece: (visit) => forEachSlab(source, (slab) => (slab.isContiguous ? visit(slab) : visitCopy(slab, visit))),
  };
}

function* visitCopy(slab: Tensor, visit: (piece: Tensor) => Steps): Steps {
  using dense = slab.clone();
  yield* visit(dense);
}

/** Lends consecutive views of `whole`, in C order, each of a bounded size. */
export function* forEachSlab(whole: Tensor, visit: (slab: Tensor) => Steps): Steps {
  const limit = SLAB_BYTES / elementBytes(whole.dtype);
  if (whole.size === 0) return;
  if (whole.size <= limit) return yield* visit(whole);
  const [rows, ...rowShape] = whole.shape;
  const rowsAtATime = Math.floor(limit / countOf(rowShape));
  for (let row = 0; row < rows; row += Math.max(rowsAtATime, 1)) {
    using slab = whole.slice(rowsAtATime > 0 ? [row, row + rowsAtATime] : row);
    yield* forEachSlab(slab, visit);
  }
}

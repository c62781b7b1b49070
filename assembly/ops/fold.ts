// A reduction is a series of passes, each of which folds blocks of one axis into a smaller tensor. The blocks depend
// on the layout alone, so the order of operations is a tree, and the same for any number of threads.
import { DType } from '../abi/dtypes';
import { isFloating, sizeOf } from '../dtype/dtype';
import { FOLD_ROWS, Fold, FoldMode } from '../kernels/fold';
import { JOB_RECORD } from '../memory/map';
import { RANK_ZERO } from '../tensor/scalars';
import { hasAxis, newShape, Shape, shapeWith } from '../tensor/shape';
import { newTensor, Tensor } from '../tensor/tensor';
import { aliasOf, narrowed, withUnitAxes } from '../tensor/views';
import { STAGE_BYTES, stageArea } from '../threads/area';
import { copyElements } from './copy';
import { loop, Tile } from './loop';
import { stageIn, stageOut } from './staging';

/** A run shorter than this does not repay folding across the lanes of a vector. */
const SHORT_RUN: u32 = 16;
/** Rows that one pass folds into each result. Rounding errors grow with it, so floats get few. */
const FLOAT_BLOCK_ROWS: u32 = 128;
const INTEGER_BLOCK_ROWS: u32 = 512;

@unmanaged
class Pass {
  kernel: Fold;
  /** Of the block that becomes one result. */
  length: i32;
  step: isize;
}

const pass = changetype<Pass>(JOB_RECORD);

/** Each result comes from a run of the input. */
function foldRuns(tile: Tile): void {
  const kernel = pass.kernel;
  const length = pass.length;
  const input = loop.operand(1);
  const size = input.computeSize;
  const isReady = pass.step == input.size && !input.conversion.steps;
  const group = isReady ? tile.cols : STAGE_BYTES / (length * max(size, input.size));
  for (let row = 0; row < tile.rows; row++) {
    for (let col = 0; col < tile.cols; col += group) {
      const runs = min(group, tile.cols - col);
      const source = tile.data(1) + row * input.rowStep + col * input.colStep;
      const out = stageArea(0) + (row * tile.cols + col) * size;
      if (!isReady) stageIn(stageArea(1), input, source, input.colStep, pass.step, runs, length);
      kernel(
        out,
        isReady ? source : stageArea(1),
        isReady ? input.colStep : length * size,
        runs,
        length,
        FoldMode.Rows,
      );
    }
  }
  stageOut(stageArea(0), loop.operand(0), tile.data(0), tile.rows, tile.cols);
}

/** Each row of results comes from as many rows of the input as the block has. */
function foldRows(tile: Tile): void {
  const kernel = pass.kernel;
  const cols = tile.cols;
  const input = loop.operand(1);
  const rowBytes = cols * input.computeSize;
  const isReady = input.colStep == input.size && !input.conversion.steps;
  for (let row = 0; row < tile.rows; row++) {
    for (let done = 0; done < pass.length; done += FOLD_ROWS) {
      const rows = min(pass.length - done, FOLD_ROWS);
      const source = tile.data(1) + row * input.rowStep + done * pass.step;
      const mode = done ? FoldMode.MoreColumns : FoldMode.Columns;
      if (!isReady) stageIn(stageArea(1), input, source, pass.step, input.colStep, rows, cols);
      kernel(
        stageArea(0) + row * rowBytes,
        isReady ? source : stageArea(1),
        isReady ? pass.step : rowBytes,
        rows,
        cols,
        mode,
      );
    }
  }
  stageOut(stageArea(0), loop.operand(0), tile.data(0), tile.rows, cols);
}

/** Folds consecutive blocks of `length` along `axis` of `source`, one into each element of that axis of `target`. */
function foldBlocks(
  kernel: Fold,
  as: DType,
  target: Tensor,
  source: Tensor,
  axis: i32,
  length: u32,
  byRuns: bool,
): void {
  const starts = aliasOf(source);
  starts.setAxis(axis, target.dim(axis), source.stride(axis) * length);
  loop.begin(target.shape);
  loop.addOutput(target, as);
  loop.addInput(starts, as);
  loop.arrange(1);
  pass.kernel = kernel;
  pass.length = length;
  pass.step = source.step(axis);
  const input = loop.operand(1);
  const widest = <u32>max(input.size, input.computeSize);
  const isConverted = input.conversion.steps != 0;
  // Tiles stay small enough to share out, and in rows small enough to stage.
  let results = min<u32>(
    STAGE_BYTES / max<u32>(widest, target.itemSize),
    max<u32>((byRuns ? 65536 : 524288) / (length * widest), 1),
  );
  if (!byRuns && (isConverted || input.colStep != input.size))
    results = min(results, STAGE_BYTES / (widest * min<u32>(length, FOLD_ROWS)));
  loop.isCrossed = false;
  loop.fitTiles(results);
  loop.run(byRuns ? foldRuns : foldRows, <u64>(length + 1) * widest * (isConverted ? 3 : 1));
}

/** Whether to fold `axis` by runs along it, rather than by rows across it. */
function suitsRuns(tensor: Tensor, axis: i32): bool {
  if (tensor.dim(axis) < SHORT_RUN) return tensor.count / tensor.dim(axis) < 4;
  let finer: u32 = 1;
  for (let other = 0; other < tensor.rank; other++) {
    const stride = abs(tensor.stride(other));
    if (stride && stride < tensor.stride(axis)) finer *= tensor.dim(other);
  }
  return finer * tensor.itemSize <= 16 && finer <= 4;
}

/** Held: a view in which the reduced axes run forwards and those that continue each other are one. */
function withAxesMerged(source: Tensor, axes: u32): Tensor {
  const view = aliasOf(source);
  for (let axis = 0; axis < view.rank; axis++) {
    if (!hasAxis(axes, axis) || view.stride(axis) >= 0) continue;
    view.data += view.step(axis) * (view.dim(axis) - 1);
    view.setStride(axis, -view.stride(axis));
  }
  for (let inner = view.rank - 1; inner >= 0; inner--) {
    if (!hasAxis(axes, inner) || view.dim(inner) == 1) continue;
    for (let outer = view.rank - 1; outer >= 0; outer--) {
      if (outer == inner || !hasAxis(axes, outer) || view.dim(outer) == 1) continue;
      if (view.stride(outer) != view.stride(inner) * view.dim(inner)) continue;
      view.shape.setDim(inner, view.dim(inner) * view.dim(outer));
      view.shape.setDim(outer, 1);
      outer = view.rank;
    }
  }
  return view;
}

/** The longest of the axes, unless a dense one is long enough to be quick. */
function nextAxis(tensor: Tensor, axes: u32): i32 {
  let best = <i32>ctz(axes);
  for (let axis = best; axis < tensor.rank; axis++) {
    if (!hasAxis(axes, axis)) continue;
    if (tensor.stride(axis) == 1 && tensor.dim(axis) >= 4 * SHORT_RUN) return axis;
    if (tensor.dim(axis) > tensor.dim(best)) best = axis;
  }
  return best;
}

/** Held: the shape of a reduction over `axes`. */
export function reducedShape(shape: Shape, axes: u32, keepsDims: bool): Shape {
  const reduced = newShape();
  for (let axis = 0; axis < shape.rank; axis++) {
    if (!hasAxis(axes, axis)) reduced.push(shape.dim(axis));
    else if (keepsDims) reduced.push(1);
  }
  return reduced;
}

/**
 * Reduces `source` over `axes` into `target`, whose shape is the reduced one with its dimensions kept. The kernels
 * work in `as`: `first` on the elements, and `rest` on the partial results.
 */
export function foldInto(target: Tensor, source: Tensor, axes: u32, as: DType, first: Fold, rest: Fold): void {
  if (!target.count) return;
  if (!source.count) {
    const identity = newTensor(RANK_ZERO, as);
    first(identity.data, identity.data, 0, 1, 0, FoldMode.Rows);
    copyElements(target, identity);
    return;
  }
  if (!axes) {
    // Each element is a block of its own, since `first` may transform it.
    const addedAxes = source.rank ? 0 : 1;
    foldBlocks(first, as, withUnitAxes(target, addedAxes), withUnitAxes(source, addedAxes), 0, 1, false);
    return;
  }
  for (let kernel = first; source != target; kernel = rest) {
    source = withAxesMerged(source, axes);
    const axis = nextAxis(source, axes);
    const length = source.dim(axis);
    const byRuns = suitsRuns(source, axis);
    const rows = isFloating(as) ? FLOAT_BLOCK_ROWS : INTEGER_BLOCK_ROWS;
    const block = min(length, byRuns ? <u32>(STAGE_BYTES / max(sizeOf(as), source.itemSize)) : rows);
    const whole = length / block;
    const blocks = whole + u32(whole * block != length);
    const isLast = (source.count / length) * blocks == target.count;
    const partial = isLast ? target : newTensor(shapeWith(source.shape, axis, blocks), as);
    if (whole == blocks) {
      foldBlocks(kernel, as, partial, source, axis, block, byRuns);
    } else {
      const left = length - whole * block;
      foldBlocks(kernel, as, narrowed(partial, axis, 0, whole), source, axis, block, byRuns);
      foldBlocks(
        kernel,
        as,
        narrowed(partial, axis, whole, 1),
        narrowed(source, axis, whole * block, left),
        axis,
        left,
        byRuns,
      );
    }
    source = partial;
  }
}

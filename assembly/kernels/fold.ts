// The loops of all reductions. Values are combined as a tree, so a float sum is as accurate as a pairwise one.
import { Simd, storePart } from './simd';

export enum FoldMode {
  /** Each row becomes one element of `out`. */
  Rows,
  /** Each column becomes one element of `out`. */
  Columns,
  /** The same, going on from what `out` holds. */
  MoreColumns,
}

/** The rows are dense. When folding columns there are at most FOLD_ROWS of them. */
export type Fold = (out: usize, source: usize, rowStep: isize, rows: i32, cols: i32, mode: FoldMode) => void;

export const FOLD_ROWS = 8;

export declare class FoldOp {
  identity<T>(): T;
  /** Applied to the input before it is combined. */
  prepare<T>(a: v128): v128;
  vector<T>(a: v128, b: v128): v128;
}

@final
@unmanaged
class Tree<Op extends FoldOp, T> {
  @inline one(source: usize): v128 {
    return changetype<Op>(0).prepare<T>(v128.load(source));
  }

  @inline two(source: usize, step: isize): v128 {
    return changetype<Op>(0).vector<T>(this.one(source), this.one(source + step));
  }

  @inline four(source: usize, step: isize): v128 {
    return changetype<Op>(0).vector<T>(this.two(source, step), this.two(source + 2 * step, step));
  }

  @inline eight(source: usize, step: isize): v128 {
    return changetype<Op>(0).vector<T>(this.four(source, step), this.four(source + 4 * step, step));
  }

  /** Leaves the result in the first lane. */
  @inline acrossLanes(value: v128): v128 {
    const op = changetype<Op>(0);
    value = op.vector<T>(value, v128.shuffle<u64>(value, value, 1, 0));
    if (sizeof<T>() <= 4) value = op.vector<T>(value, i64x2.shr_u(value, 32));
    if (sizeof<T>() <= 2) value = op.vector<T>(value, i64x2.shr_u(value, 16));
    if (sizeof<T>() == 1) value = op.vector<T>(value, i64x2.shr_u(value, 8));
    return value;
  }
}

function foldRows<Op extends FoldOp, T>(out: usize, source: usize, rowStep: isize, rows: i32, cols: i32): void {
  const op = changetype<Op>(0);
  const tree = changetype<Tree<Op, T>>(0);
  const identity = v128.splat<T>(op.identity<T>());
  const bytes = <usize>cols * sizeof<T>();
  const tail = Simd.firstBytes(bytes & 15);
  for (; rows; rows--, out += sizeof<T>(), source += rowStep) {
    let total = identity;
    let at = source;
    for (const end = source + (bytes & ~127); at != end; ) {
      let part = identity;
      for (const stop = at + min<usize>(end - at, 1024); at != stop; at += 128)
        part = op.vector<T>(part, tree.eight(at, 16));
      total = op.vector<T>(total, part);
    }
    let rest = identity;
    for (const end = source + (bytes & ~15); at != end; at += 16) rest = op.vector<T>(rest, tree.one(at));
    rest = op.vector<T>(rest, v128.bitselect(tree.one(at), identity, tail));
    Simd.storeLow(out, tree.acrossLanes(op.vector<T>(total, rest)), sizeof<T>());
  }
}

function foldColumns<Op extends FoldOp, T>(
  out: usize,
  source: usize,
  rowStep: isize,
  rows: i32,
  cols: i32,
  resumes: bool,
): void {
  const op = changetype<Op>(0);
  const tree = changetype<Tree<Op, T>>(0);
  for (let bytes = cols * <i32>sizeof<T>(); bytes > 0; bytes -= 16, out += 16, source += 16) {
    let total: v128;
    if (rows == FOLD_ROWS) {
      total = tree.eight(source, rowStep);
    } else {
      total = tree.one(source);
      for (let row = 1; row < rows; row++) total = op.vector<T>(total, tree.one(source + row * rowStep));
    }
    if (resumes) total = op.vector<T>(v128.load(out), total);
    if (bytes < 16) {
      storePart(out, total, bytes);
      return;
    }
    v128.store(out, total);
  }
}

export function foldKernel<Op extends FoldOp, T>(): Fold {
  return (out: usize, source: usize, rowStep: isize, rows: i32, cols: i32, mode: FoldMode): void => {
    if (mode == FoldMode.Rows) foldRows<Op, T>(out, source, rowStep, rows, cols);
    else foldColumns<Op, T>(out, source, rowStep, rows, cols, mode == FoldMode.MoreColumns);
  };
}

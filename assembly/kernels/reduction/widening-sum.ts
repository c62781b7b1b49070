// Sums of integers narrower than 64 bits, in lanes no wider than a block's total needs.

import { Simd } from '../simd';
import { EACH_ROW, Fold, Tree } from './fold';
import { Sum } from './folds';

class Widened {
  @inline static low<T>(a: v128): v128 {
    return v128.extend_low<T>(a);
  }

  @inline static high<T>(a: v128): v128 {
    return v128.extend_high<T>(a);
  }

  /** Adds neighbours, into lanes twice as wide. */
  @inline static pairs<T>(a: v128): v128 {
    if (sizeof<T>() == 4) return i64x2.add(v128.extend_low<T>(a), v128.extend_high<T>(a));
    else return v128.extadd_pairwise<T>(a);
  }

  /** Adds in lanes twice as wide as `T`. */
  @inline static add<T>(a: v128, b: v128): v128 {
    return sizeof<T>() == 1 ? i16x8.add(a, b) : sizeof<T>() == 2 ? i32x4.add(a, b) : i64x2.add(a, b);
  }

  /** Takes a few sums of pairs to the lanes of the total. */
  @inline static total<T>(pairs: v128): v128 {
    return sizeof<T>() == 1 ? i32x4.extadd_pairwise_i16x8_s(pairs) : pairs;
  }

  @inline static twoVectors<T>(source: usize): v128 {
    return Widened.add<T>(Widened.pairs<T>(v128.load(source)), Widened.pairs<T>(v128.load(source, 16)));
  }

  @inline static accumulate<Total>(out: usize, value: v128, resumes: bool): void {
    v128.store(out, resumes ? v128.add<Total>(v128.load(out), value) : value);
  }
}

function sumRows<T, Total>(out: usize, source: usize, rowStep: isize, rows: i32, cols: i32): void {
  const bytes = <usize>cols * sizeof<T>();
  const tail = Simd.firstBytes(bytes & 15);
  for (; rows; rows--, out += sizeof<Total>(), source += rowStep) {
    const end = source + (bytes & ~15);
    let total = Widened.total<T>(Widened.pairs<T>(v128.and(v128.load(end), tail)));
    let at = source;
    for (const stop = source + (bytes & ~63); at != stop; at += 64) {
      const pairs = Widened.add<T>(Widened.twoVectors<T>(at), Widened.twoVectors<T>(at + 32));
      total = v128.add<Total>(total, Widened.total<T>(pairs));
    }
    for (; at != end; at += 16) total = v128.add<Total>(total, Widened.total<T>(Widened.pairs<T>(v128.load(at))));
    Simd.storeLow(out, changetype<Tree<Sum, Total>>(0).acrossLanes(total), sizeof<Total>());
  }
}

function sumColumns<T, Total>(out: usize, source: usize, rowStep: isize, rows: i32, cols: i32, resumes: bool): void {
  for (const end = out + cols * sizeof<Total>(); out < end; out += (16 * sizeof<Total>()) / sizeof<T>(), source += 16) {
    let low = i32x4.splat(0);
    let high = low;
    for (let left = rows, at = source; left; left--, at += rowStep) {
      const elements = v128.load(at);
      low = Widened.add<T>(low, Widened.low<T>(elements));
      high = Widened.add<T>(high, Widened.high<T>(elements));
    }
    if (sizeof<T>() == 1) {
      Widened.accumulate<Total>(out, Widened.low<i16>(low), resumes);
      Widened.accumulate<Total>(out + 16, Widened.high<i16>(low), resumes);
      Widened.accumulate<Total>(out + 32, Widened.low<i16>(high), resumes);
      Widened.accumulate<Total>(out + 48, Widened.high<i16>(high), resumes);
    } else {
      Widened.accumulate<Total>(out, low, resumes);
      Widened.accumulate<Total>(out + 16, high, resumes);
    }
  }
}

/** `Total` is i64 for 32-bit elements, and otherwise i32, which holds the sum of up to 32,768 of them. */
export function wideningSum<T, Total>(): Fold {
  return (out: usize, source: usize, rowStep: isize, rows: i32, cols: i32, above: i32, _setting: v128): void => {
    if (above == EACH_ROW) sumRows<T, Total>(out, source, rowStep, rows, cols);
    else sumColumns<T, Total>(out, source, rowStep, rows, cols, above != 0);
  };
}

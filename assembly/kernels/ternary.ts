// Elementwise kernels with three inputs.
import { Kernel } from './map';
import { Simd, storePart } from './simd';

export declare class TernaryOp {
  vector<T>(a: v128, b: v128, c: v128): v128;
}

/** The first input is of `First`, which is no wider than `T`. */
export function mapTernary<Op extends TernaryOp, First, T>(): Kernel {
  return (out: usize, a: usize, b: usize, c: usize, count: i32): void => {
    const lanes = 16 / <i32>sizeof<T>();
    while (true) {
      const result = changetype<Op>(0).vector<T>(v128.load(a), v128.load(b), v128.load(c));
      if (count < lanes) {
        if (count) storePart(out, result, count * sizeof<T>());
        return;
      }
      v128.store(out, result);
      out += 16;
      a += lanes * sizeof<First>();
      b += 16;
      c += 16;
      count -= lanes;
    }
  };
}

/** Picks lanes of any content by bools in the low bytes. */
@final
@unmanaged
export class Select {
  @inline vector<T>(bools: v128, a: v128, b: v128): v128 {
    const isFalse = i8x16.eq(bools, i32x4.splat(0));
    if (sizeof<T>() == 16) return v128.bitselect(b, a, i8x16.splat(i8x16.extract_lane_s(isFalse, 0)));
    else return v128.bitselect(b, a, Simd.widen<i8, T>(isFalse));
  }
}

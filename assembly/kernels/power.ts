// Powers, with the special cases of C's pow.
import { Exponential, Floats } from './exponential';
import { Simd } from './simd';

/** For unsigned lanes. Signed ones wrap to the same bits, as long as no exponent is negative. */
@final
@unmanaged
export class IntegerPow {
  @inline vector<T>(base: v128, exponent: v128): v128 {
    const one = v128.splat<T>(1);
    let result = one;
    while (true) {
      result = Simd.mul<T>(result, v128.bitselect(base, one, v128.neg<T>(v128.and(exponent, one))));
      exponent = v128.shr<T>(exponent, 1);
      if (!v128.any_true(exponent)) return result;
      base = Simd.mul<T>(base, base);
    }
  }
}

@final
@unmanaged
export class FloatPow {
  /** For float32, by way of doubles, whose spare bits absorb the error of the logarithm. */
  @inline vector<_T>(base: v128, exponent: v128): v128 {
    const one = Floats.one<f32>();
    const size = f32x4.abs(base);
    const low = this.ofLowLanes(size, exponent);
    const high = this.ofLowLanes(Simd.zipHigh<u64>(size, size), Simd.zipHigh<u64>(exponent, exponent));
    const zero = i32x4.splat(0);
    const isOne = v128.or(f32x4.eq(exponent, zero), f32x4.eq(size, one));
    const magnitude = v128.bitselect(one, Simd.zipLow<u64>(low, high), isOne);
    if (!i32x4.bitmask(base)) return magnitude;
    const half = f32x4.div(exponent, f32x4.add(one, one));
    const isFraction = f32x4.ne(f32x4.trunc(exponent), exponent);
    const isOdd = v128.andnot(f32x4.ne(f32x4.trunc(half), half), isFraction);
    const hasNoRoot = v128.and(isFraction, v128.and(f32x4.lt(base, zero), f32x4.lt(size, Floats.infinite<f32>())));
    // A mask of all ones is a NaN.
    return v128.or(Floats.withSignOf<f32>(magnitude, v128.and(base, isOdd)), hasNoRoot);
  }

  /** For float64. Math.pow is C's but for these cases, where it gives NaN. */
  @inline scalar<T>(base: T, exponent: T): T {
    return <T>(base == 1 || (base == -1 && abs(exponent) == Infinity) ? 1 : Math.pow(base, exponent));
  }

  @inline private ofLowLanes(size: v128, exponent: v128): v128 {
    const logarithm = Exponential.log<f64>(f64x2.promote_low_f32x4(size));
    return f32x4.demote_f64x2_zero(Exponential.exp<f64>(f64x2.mul(logarithm, f64x2.promote_low_f32x4(exponent))));
  }
}

@final
@unmanaged
export class Square {
  @inline vector<T>(x: v128): v128 {
    return v128.mul<T>(x, x);
  }
}

@final
@unmanaged
export class Cube {
  @inline vector<T>(x: v128): v128 {
    return v128.mul<T>(v128.mul<T>(x, x), x);
  }
}

/** Unlike the square root, it takes -0 to 0 and -Infinity to Infinity. */
@final
@unmanaged
export class HalfPower {
  @inline vector<T>(x: v128): v128 {
    const infinite = Floats.infinite<T>();
    const root = v128.sqrt<T>(v128.add<T>(x, i32x4.splat(0)));
    return v128.bitselect(infinite, root, v128.eq<T>(v128.abs<T>(x), infinite));
  }
}

@final
@unmanaged
export class InverseHalfPower {
  @inline vector<T>(x: v128): v128 {
    return v128.div<T>(Floats.one<T>(), changetype<HalfPower>(0).vector<T>(x));
  }
}

// Remainders. The `scalar` methods are for integers, and `b` is not 0; the `vector` methods are for floats.
import { Floats } from './exponential';
import { Simd } from './simd';

/** A quotient below 2^26 has an exact product with a double's upper 26 bits, and with its lower 27. */
const QUOTIENT_LIMIT = memory.data<f64>([67108864.0]);
const UPPER_BITS = memory.data<i64>([-1 << 27]);

function longRemainders(a: v128, b: v128): v128 {
  return f64x2(
    f64x2.extract_lane(a, 0) % f64x2.extract_lane(b, 0),
    f64x2.extract_lane(a, 1) % f64x2.extract_lane(b, 1),
  );
}

/** Has the sign of the dividend, as in C. */
@final
@unmanaged
export class TruncatedRemainder {
  @inline scalar<T>(a: T, b: T): T {
    return <T>(a % b);
  }

  @inline vector<T>(a: v128, b: v128): v128 {
    const x = v128.abs<T>(a);
    const y = v128.abs<T>(b);
    if (sizeof<T>() == 8) return Floats.withSignOf<T>(this.ofDoubles(x, y), a);
    const high = this.ofLowSingles(Simd.zipHigh<u64>(x, x), Simd.zipHigh<u64>(y, y));
    return Floats.withSignOf<T>(Simd.zipLow<u64>(this.ofLowSingles(x, y), high), a);
  }

  @inline private ofLowSingles(a: v128, b: v128): v128 {
    return f32x4.demote_f64x2_zero(this.ofDoubles(f64x2.promote_low_f32x4(a), f64x2.promote_low_f32x4(b)));
  }

  /** Exact. Neither is negative. */
  @inline private ofDoubles(a: v128, b: v128): v128 {
    const quotient = f64x2.trunc(f64x2.div(a, b));
    const upper = v128.and(b, Simd.constant<i64>(UPPER_BITS, 0));
    const rest = f64x2.sub(f64x2.sub(a, f64x2.mul(quotient, upper)), f64x2.mul(quotient, f64x2.sub(b, upper)));
    const isShort = f64x2.lt(quotient, Simd.constant<f64>(QUOTIENT_LIMIT, 0));
    if (!Floats.all(v128.and(isShort, f64x2.lt(f64x2.abs(rest), b)))) return longRemainders(a, b);
    // The division may have rounded up to a whole number.
    return f64x2.add(rest, v128.and(b, f64x2.lt(rest, i32x4.splat(0))));
  }
}

/** Has the sign of the divisor, as in Python. */
@final
@unmanaged
export class FlooredRemainder {
  @inline scalar<T>(a: T, b: T): T {
    const rest = <T>(a % b);
    return <T>(rest + select<T>(b, 0, i32(rest != 0) & i32(<T>(rest ^ b) < 0)));
  }

  @inline vector<T>(a: v128, b: v128): v128 {
    const rest = changetype<TruncatedRemainder>(0).vector<T>(a, b);
    const zero = i32x4.splat(0);
    const isAcross = v128.and(v128.xor(v128.lt<T>(rest, zero), v128.lt<T>(b, zero)), v128.ne<T>(rest, zero));
    return Floats.withSignOf<T>(v128.abs<T>(v128.add<T>(rest, v128.and(b, isAcross))), b);
  }
}

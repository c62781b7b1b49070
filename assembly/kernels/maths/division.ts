// Truncating division and remainders. `scalar` takes 64-bit integers, and `vector` floats and 32-bit integers. No
// integer divisor is 0.
import { Floats } from '../floats';
import { Simd } from '../simd';

/** A quotient below 2^12 or 2^26 has an exact product with a float's upper 12 or 26 bits, and with the rest. */
const SINGLE_LIMIT = memory.data<f32>([4096]);
const DOUBLE_LIMIT = memory.data<f64>([67108864.0]);
const SINGLE_UPPER_BITS = memory.data<i32>([-1 << 12]);
const DOUBLE_UPPER_BITS = memory.data<i64>([-1 << 27]);
/** Adding this leaves a whole double in the low bits. */
const INTEGER_SHIFTER = memory.data<f64>([6755399441055744.0]);

/** Exact, as are the two below. Neither operand is negative. */
function longRemainders<T>(a: v128, b: v128): v128 {
  if (sizeof<T>() == 8) {
    return f64x2(
      f64x2.extract_lane(a, 0) % f64x2.extract_lane(b, 0),
      f64x2.extract_lane(a, 1) % f64x2.extract_lane(b, 1),
    );
  } else {
    const high = Division.lowSingleRemainders(Simd.zipHigh<u64>(a, a), Simd.zipHigh<u64>(b, b));
    return Simd.zipLow<u64>(Division.lowSingleRemainders(a, b), high);
  }
}

class Division {
  @inline static lowSingleRemainders(a: v128, b: v128): v128 {
    return f32x4.demote_f64x2_zero(Division.remainders<f64>(f64x2.promote_low_f32x4(a), f64x2.promote_low_f32x4(b)));
  }

  @inline static remainders<T>(a: v128, b: v128): v128 {
    const quotient = v128.trunc<T>(v128.div<T>(a, b));
    const upper = v128.and(b, Floats.constant<T>(SINGLE_UPPER_BITS, DOUBLE_UPPER_BITS, 0));
    const rough = v128.sub<T>(a, v128.mul<T>(quotient, upper));
    const rest = v128.sub<T>(rough, v128.mul<T>(quotient, v128.sub<T>(b, upper)));
    const isShort = v128.lt<T>(quotient, Floats.constant<T>(SINGLE_LIMIT, DOUBLE_LIMIT, 0));
    // The rest is negative where the division rounded up to a whole number, and NaN for an infinite divisor.
    return Floats.all(v128.and(isShort, v128.ge<T>(rest, i32x4.splat(0)))) ? rest : longRemainders<T>(a, b);
  }

  /** SIMD cannot divide integers, but doubles divide those of 32 bits exactly. */
  @inline static quotients<T>(a: v128, b: v128): v128 {
    const high = Division.lowQuotients<T>(Simd.zipHigh<u64>(a, a), Simd.zipHigh<u64>(b, b));
    return v128.shuffle<u32>(Division.lowQuotients<T>(a, b), high, 0, 2, 4, 6);
  }

  @inline private static lowQuotients<T>(a: v128, b: v128): v128 {
    const quotient = isSigned<T>()
      ? f64x2.div(f64x2.convert_low_i32x4_s(a), f64x2.convert_low_i32x4_s(b))
      : f64x2.div(f64x2.convert_low_i32x4_u(a), f64x2.convert_low_i32x4_u(b));
    return f64x2.add(f64x2.trunc(quotient), Simd.constant<f64>(INTEGER_SHIFTER, 0));
  }
}

@final
@unmanaged
export class TruncatedDiv {
  @inline vector<T>(a: v128, b: v128): v128 {
    if (isFloat<T>()) return v128.trunc<T>(v128.div<T>(a, b));
    else return Division.quotients<T>(a, b);
  }

  /** wasm traps on the most negative integer over -1, where we wrap. */
  @inline scalar<T>(a: T, b: T): T {
    return isSigned<T>() && b == <T>-1 ? <T>-a : <T>(a / b);
  }
}

/** Has the sign of the dividend, as in C. */
@final
@unmanaged
export class TruncatedRemainder {
  @inline vector<T>(a: v128, b: v128): v128 {
    if (isFloat<T>()) return Floats.withSignOf<T>(Division.remainders<T>(v128.abs<T>(a), v128.abs<T>(b)), a);
    else return i32x4.sub(a, i32x4.mul(Division.quotients<T>(a, b), b));
  }

  @inline scalar<T>(a: T, b: T): T {
    return <T>(a % b);
  }
}

/** Has the sign of the divisor, as in Python. */
@final
@unmanaged
export class FlooredRemainder {
  @inline vector<T>(a: v128, b: v128): v128 {
    const zero = i32x4.splat(0);
    const signs = v128.xor(a, b);
    const isAcross = sizeof<T>() == 4 ? i32x4.lt_s(signs, zero) : i64x2.lt_s(signs, zero);
    if (isFloat<T>()) {
      const size = v128.abs<T>(b);
      const rest = Division.remainders<T>(v128.abs<T>(a), size);
      const wraps = v128.and(isAcross, v128.gt<T>(rest, zero));
      return Floats.withSignOf<T>(v128.abs<T>(v128.sub<T>(rest, v128.and(size, wraps))), b);
    } else {
      const rest = changetype<TruncatedRemainder>(0).vector<T>(a, b);
      return isSigned<T>() ? i32x4.add(rest, v128.andnot(v128.and(b, isAcross), i32x4.eq(rest, zero))) : rest;
    }
  }

  @inline scalar<T>(a: T, b: T): T {
    const rest = <T>(a % b);
    return <T>(rest + select<T>(b, 0, i32(rest != 0) & i32(<T>(rest ^ b) < 0)));
  }
}

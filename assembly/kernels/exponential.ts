// e^x and the natural logarithm of float32 or float64 lanes. The polynomials are minimax fits of relative error.
import { Simd } from './simd';

/** The rows of SINGLE and DOUBLE. */
enum Row {
  One,
  Two,
  Log2E,
  /** ln 2 in two parts. The first is so short that its product with any exponent is exact. */
  Ln2High,
  Ln2Low,
  /** Adding this rounds to a whole number, which lands in the low bits. */
  Rounder,
  /** The same plus the exponent's bias. */
  BiasedRounder,
  /** Within this distance of 0, e^x is a normal number. */
  NormalReach,
  /** Beyond this, it is 0 or infinite. */
  FiniteReach,
  Infinite,
  SignBit,
  SqrtHalf,
  SmallestNormal,
  /** Makes any subnormal number normal. */
  SubnormalScale,
  SubnormalShift,
  /** (e^r - 1 - r) / r^2 for |r| <= ln 2 / 2, followed by (2 atanh(s) / s - 2) / s^2 in s^2, for |s| <= 0.1716. */
  Series,
}

// biome-ignore format: a table
const SINGLE = memory.data<f32>([
  1, 2, Mathf.LOG2E, 0.693359375, -2.1219444e-4, 12582912, 12583039, 87, 105, Infinity,
  -0.0, Mathf.SQRT1_2, f32.MIN_NORMAL_VALUE, 16777216, 24,
  0.49999994, 0.16666521, 0.04166839, 0.008368735, 0.001381456,
  0.66666776, 0.3997754, 0.29871854,
]);

// biome-ignore format: a table
const DOUBLE = memory.data<f64>([
  1, 2, Math.LOG2E, 0.6931471803691238, 1.9082149292705877e-10, 6755399441055744, 6755399441056767, 708, 746, Infinity,
  -0.0, Math.SQRT1_2, f64.MIN_NORMAL_VALUE, 18014398509481984.0, 54,
  0.5000000000000011, 0.16666666666666413, 0.04166666666652987, 0.008333333333494806, 0.0013888888943716117,
  0.00019841269506035733, 2.480149300007399e-5, 2.755758666873418e-6, 2.7630286689541984e-7, 2.5000029784517454e-8,
  0.6666666666666734, 0.39999999999414343, 0.28571428742468985, 0.22222198564145415, 0.18183564829756577,
  0.1531403684241248, 0.14796094769512605,
]);

/** Steps on the lanes of a float type `T`. */
export class Floats {
  @inline static one<T>(): v128 {
    return Simd.constant<T>(sizeof<T>() == 4 ? SINGLE : DOUBLE, Row.One);
  }

  @inline static infinite<T>(): v128 {
    return Simd.constant<T>(sizeof<T>() == 4 ? SINGLE : DOUBLE, Row.Infinite);
  }

  /** `size` is not negative. */
  @inline static withSignOf<T>(size: v128, sign: v128): v128 {
    return v128.or(size, v128.and(sign, Simd.constant<T>(sizeof<T>() == 4 ? SINGLE : DOUBLE, Row.SignBit)));
  }

  /** c[first] + c[first + 1] x + …, with `terms` entries of the table, at most 16. `terms` must be a constant. */
  @inline static polynomial<T>(x: v128, table: usize, first: i32, terms: i32): v128 {
    // Pairs of terms are independent, which halves the chain of dependent steps.
    const square = v128.mul<T>(x, x);
    const top = first + ((terms - 1) & ~1);
    let sum = terms & 1 ? Simd.constant<T>(table, top) : Floats.line<T>(x, table, top);
    if (terms > 14) sum = v128.add<T>(v128.mul<T>(sum, square), Floats.line<T>(x, table, first + 12));
    if (terms > 12) sum = v128.add<T>(v128.mul<T>(sum, square), Floats.line<T>(x, table, first + 10));
    if (terms > 10) sum = v128.add<T>(v128.mul<T>(sum, square), Floats.line<T>(x, table, first + 8));
    if (terms > 8) sum = v128.add<T>(v128.mul<T>(sum, square), Floats.line<T>(x, table, first + 6));
    if (terms > 6) sum = v128.add<T>(v128.mul<T>(sum, square), Floats.line<T>(x, table, first + 4));
    if (terms > 4) sum = v128.add<T>(v128.mul<T>(sum, square), Floats.line<T>(x, table, first + 2));
    return v128.add<T>(v128.mul<T>(sum, square), Floats.line<T>(x, table, first));
  }

  @inline static line<T>(x: v128, table: usize, first: i32): v128 {
    return v128.add<T>(v128.mul<T>(x, Simd.constant<T>(table, first + 1)), Simd.constant<T>(table, first));
  }

  @inline static addBits<T>(a: v128, b: v128): v128 {
    return sizeof<T>() == 4 ? i32x4.add(a, b) : i64x2.add(a, b);
  }

  @inline static subBits<T>(a: v128, b: v128): v128 {
    return sizeof<T>() == 4 ? i32x4.sub(a, b) : i64x2.sub(a, b);
  }

  /** Moves each lane's low bits to its exponent field. */
  @inline static toExponent<T>(bits: v128): v128 {
    return sizeof<T>() == 4 ? i32x4.shl(bits, 23) : i64x2.shl(bits, 52);
  }

  @inline static fromExponent<T>(bits: v128): v128 {
    return sizeof<T>() == 4 ? i32x4.shr_u(bits, 23) : i64x2.shr_u(bits, 52);
  }

  /** Whether a comparison held in every lane. */
  @inline static all(mask: v128): bool {
    return i32x4.bitmask(mask) == 15;
  }
}

/** `T` is f32 or f64. A lane's result does not depend on the other lanes. */
export class Exponential {
  /** Underflows through the subnormal numbers to exactly 0. */
  @inline static exp<T>(x: v128): v128 {
    // x = n ln 2 + r, and e^x = 2^n e^r.
    const rounder = Exponential.row<T>(Row.BiasedRounder);
    const biased = v128.add<T>(v128.mul<T>(x, Exponential.row<T>(Row.Log2E)), rounder);
    const n = v128.sub<T>(biased, rounder);
    const near = v128.add<T>(Exponential.expm1Near<T>(Exponential.remainder<T>(x, n)), Exponential.row<T>(Row.One));
    const size = v128.abs<T>(x);
    if (Floats.all(v128.lt<T>(size, Exponential.row<T>(Row.NormalReach)))) {
      return v128.mul<T>(near, Floats.toExponent<T>(biased));
    }
    // 2^n may be no normal number, but its two halves are.
    const half = v128.add<T>(v128.div<T>(n, Exponential.row<T>(Row.Two)), rounder);
    const rest = Floats.addBits<T>(Floats.subBits<T>(biased, half), rounder);
    const isBeyond = v128.gt<T>(size, Exponential.row<T>(Row.FiniteReach));
    const scaled = v128.mul<T>(v128.andnot(near, isBeyond), Floats.toExponent<T>(half));
    const limit = v128.and(v128.eq<T>(x, size), Exponential.row<T>(Row.Infinite));
    return v128.bitselect(limit, v128.mul<T>(scaled, Floats.toExponent<T>(rest)), isBeyond);
  }

  /** e^x - 1, accurate near 0 too, for x from 0 to 80. */
  @inline static expm1<T>(x: v128): v128 {
    const rounder = Exponential.row<T>(Row.BiasedRounder);
    const biased = v128.add<T>(v128.mul<T>(x, Exponential.row<T>(Row.Log2E)), rounder);
    const near = Exponential.expm1Near<T>(Exponential.remainder<T>(x, v128.sub<T>(biased, rounder)));
    const scale = Floats.toExponent<T>(biased);
    return v128.add<T>(v128.mul<T>(near, scale), v128.sub<T>(scale, Exponential.row<T>(Row.One)));
  }

  @inline static log<T>(x: v128): v128 {
    const infinite = Exponential.row<T>(Row.Infinite);
    const isSmall = v128.lt<T>(x, Exponential.row<T>(Row.SmallestNormal));
    const isOrdinary = Floats.all(v128.andnot(v128.lt<T>(x, infinite), isSmall));
    let normal = x;
    let bias = Exponential.row<T>(Row.BiasedRounder);
    if (!isOrdinary) {
      normal = v128.bitselect(v128.mul<T>(x, Exponential.row<T>(Row.SubnormalScale)), x, isSmall);
      bias = v128.add<T>(bias, v128.and(isSmall, Exponential.row<T>(Row.SubnormalShift)));
    }
    const result = Exponential.logOfNormal<T>(normal, bias);
    if (isOrdinary) return result;
    const zero = i32x4.splat(0);
    // The square root is right for infinity, NaN and negative numbers alike.
    const special = v128.bitselect(v128.neg<T>(infinite), v128.sqrt<T>(x), v128.eq<T>(x, zero));
    return v128.bitselect(result, special, v128.and(v128.gt<T>(x, zero), v128.lt<T>(x, infinite)));
  }

  @inline private static logOfNormal<T>(x: v128, bias: v128): v128 {
    // x = 2^n (1 + f), with 1 + f between the square roots of 1/2 and 2.
    const one = Exponential.row<T>(Row.One);
    const field = Floats.fromExponent<T>(
      Floats.addBits<T>(x, Floats.subBits<T>(one, Exponential.row<T>(Row.SqrtHalf))),
    );
    const n = v128.sub<T>(v128.or(field, Exponential.row<T>(Row.Rounder)), bias);
    const f = v128.sub<T>(Floats.subBits<T>(Floats.addBits<T>(x, one), Floats.toExponent<T>(field)), one);
    // log(1 + f) = 2 atanh(s), written as a small correction to f.
    const s = v128.div<T>(f, v128.add<T>(f, Exponential.row<T>(Row.Two)));
    const square = v128.mul<T>(s, s);
    const series =
      sizeof<T>() == 4
        ? Floats.polynomial<T>(square, SINGLE, Row.Series + 5, 3)
        : Floats.polynomial<T>(square, DOUBLE, Row.Series + 10, 7);
    const correction = v128.mul<T>(s, v128.sub<T>(f, v128.mul<T>(square, series)));
    const low = v128.sub<T>(correction, v128.mul<T>(n, Exponential.row<T>(Row.Ln2Low)));
    return v128.add<T>(v128.sub<T>(f, low), v128.mul<T>(n, Exponential.row<T>(Row.Ln2High)));
  }

  @inline private static remainder<T>(x: v128, n: v128): v128 {
    const rough = v128.sub<T>(x, v128.mul<T>(n, Exponential.row<T>(Row.Ln2High)));
    return v128.sub<T>(rough, v128.mul<T>(n, Exponential.row<T>(Row.Ln2Low)));
  }

  @inline private static expm1Near<T>(r: v128): v128 {
    const series =
      sizeof<T>() == 4
        ? Floats.polynomial<T>(r, SINGLE, Row.Series, 5)
        : Floats.polynomial<T>(r, DOUBLE, Row.Series, 10);
    return v128.add<T>(v128.mul<T>(v128.mul<T>(r, r), series), r);
  }

  @inline private static row<T>(which: Row): v128 {
    return Simd.constant<T>(sizeof<T>() == 4 ? SINGLE : DOUBLE, which);
  }
}

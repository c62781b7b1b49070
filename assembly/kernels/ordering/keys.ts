// Everything that ranks elements compares their keys: signed integers as wide as the element, whose order is the
// order wanted. -0 and 0 share a key, as do all NaNs, above infinity's. `T` is f32, f64, i32 or i64 here, and `K` one
// of the last two.
import { Simd } from '../simd';

// The magnitude's bits, then the key of NaN. That keeps the trailing zeros of a narrow float, which sorting skips.
const SINGLES = memory.data<i32>([0x7fffffff, 0x7fc00000]);
const DOUBLES = memory.data<i64>([0x7fffffffffffffff, 0x7ff8000000000000]);

@final
@unmanaged
export class ToKey {
  /** Flipped in each key: the sign bit for unsigned elements, and then every bit for descending order. */
  flips: i64;

  @inline vector<T>(value: v128): v128 {
    return v128.xor(Keys.ascending<T>(value), Keys.spread<T>(this.flips));
  }
}

export class Keys {
  @inline static spread<T>(key: i64): v128 {
    return sizeof<T>() == 4 ? i32x4.splat(<i32>key) : i64x2.splat(key);
  }

  @inline static ascending<T>(value: v128): v128 {
    if (isInteger<T>()) return value;
    const table = sizeof<T>() == 4 ? SINGLES : DOUBLES;
    const magnitude = v128.and(value, Simd.constant<T>(table, 0));
    const sign = sizeof<T>() == 4 ? i32x4.shr_s(value, 31) : i64x2.lt_s(value, i64x2.splat(0));
    const inverted = v128.xor(magnitude, sign);
    const key = sizeof<T>() == 4 ? i32x4.sub(inverted, sign) : i64x2.sub(inverted, sign);
    return v128.bitselect(key, Simd.constant<T>(table, 1), v128.eq<T>(value, value));
  }

  @inline static lesser<T>(a: v128, b: v128): v128 {
    return sizeof<T>() == 4 ? i32x4.min_s(a, b) : v128.bitselect(a, b, i64x2.lt_s(a, b));
  }

  @inline static leastLane<T>(keys: v128): i64 {
    keys = Keys.lesser<T>(keys, v128.shuffle<u64>(keys, keys, 1, 0));
    if (sizeof<T>() == 8) return i64x2.extract_lane(keys, 0);
    else return i32x4.extract_lane(i32x4.min_s(keys, v128.shuffle<u32>(keys, keys, 1, 0, 3, 2)), 0);
  }
}

/** The least key of `count` elements, at least one. */
export type LeastKey = (values: usize, count: u32, flips: i64) => i64;

export function leastKey<T>(values: usize, count: u32, flips: i64): i64 {
  const flipped = Keys.spread<T>(flips);
  let least = v128.xor(Keys.ascending<T>(v128.load_splat<T>(values)), flipped);
  let other = least;
  let bytes = <usize>count * sizeof<T>();
  for (; bytes >= 32; bytes -= 32, values += 32) {
    least = Keys.lesser<T>(least, v128.xor(Keys.ascending<T>(v128.load(values)), flipped));
    other = Keys.lesser<T>(other, v128.xor(Keys.ascending<T>(v128.load(values, 16)), flipped));
  }
  for (let at: usize = 0; at < bytes; at += 16) {
    const keys = v128.xor(Keys.ascending<T>(v128.load(values + at)), flipped);
    least = Keys.lesser<T>(least, v128.bitselect(keys, least, Simd.firstBytes(min<usize>(bytes - at, 16))));
  }
  return Keys.leastLane<T>(Keys.lesser<T>(least, other));
}

/** Compares floats as they are, and makes a key of the winners alone. A sum tells whether a NaN may have hidden. */
export function leastFloatKey<T>(values: usize, count: u32, flips: i64): i64 {
  const bytes = <usize>count * sizeof<T>();
  if (bytes & 63) return leastKey<T>(values, count, flips);
  const signs = Keys.spread<T>(flips << (8 * sizeof<T>() - 1));
  let least = v128.xor(v128.load(values), signs);
  let sum = i32x4.splat(0);
  for (let at = values; at < values + bytes; at += 64) {
    const a = v128.xor(v128.load(at), signs);
    const b = v128.xor(v128.load(at, 16), signs);
    const c = v128.xor(v128.load(at, 32), signs);
    const d = v128.xor(v128.load(at, 48), signs);
    sum = v128.add<T>(sum, v128.add<T>(v128.add<T>(a, b), v128.add<T>(c, d)));
    least = v128.pmin<T>(least, v128.pmin<T>(v128.pmin<T>(a, b), v128.pmin<T>(c, d)));
  }
  if (v128.any_true(v128.ne<T>(sum, sum))) return leastKey<T>(values, count, flips);
  return Keys.leastLane<T>(v128.xor(Keys.ascending<T>(v128.xor(least, signs)), Keys.spread<T>(flips)));
}

export function greatestKey<K>(keys: usize, count: u32): i64 {
  return ~leastKey<K>(keys, count, -1);
}

/** How far to shift keys that lie up to `range` above the least, for them to fit `bits`. */
export function shiftToFit(range: u64, bits: i32): i32 {
  return max(64 - <i32>clz(range) - bits, 0);
}

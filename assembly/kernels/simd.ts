// Vector steps that wasm lacks, or spells differently for each lane width.

const BYTE_INDEXES = memory.data<u8>([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15], 16);

/** Stores the first `bytes` of `value`, fewer than 16. */
export function storePart(target: usize, value: v128, bytes: usize): void {
  let word = i64x2.extract_lane(value, 0);
  if (bytes & 8) {
    store<i64>(target, word);
    target += 8;
    word = i64x2.extract_lane(value, 1);
  }
  if (bytes & 4) {
    store<i32>(target, <i32>word);
    target += 4;
    word >>= 32;
  }
  if (bytes & 2) {
    store<i16>(target, <i16>word);
    target += 2;
    word >>= 16;
  }
  if (bytes & 1) store<i8>(target, <i8>word);
}

export class Simd {
  @inline static byteIndexes(): v128 {
    return v128.load(BYTE_INDEXES);
  }

  /** All ones in the first `bytes` bytes, at most 16. */
  @inline static firstBytes(bytes: usize): v128 {
    return i8x16.lt_s(Simd.byteIndexes(), i8x16.splat(<i8>bytes));
  }

  /** Entry `index` of a `memory.data` table in every lane. V8 rebuilds a vector literal on each turn of a loop. */
  @inline static constant<T>(table: usize, index: i32): v128 {
    return v128.load_splat<T>(table + index * sizeof<T>());
  }

  /** Stores the first 1, 2, 4, 8 or 16 bytes; `bytes` must be a constant. */
  @inline static storeLow(target: usize, value: v128, bytes: usize): void {
    if (bytes == 16) v128.store(target, value);
    else if (bytes == 8) v128.store64_lane(target, value, 0);
    else if (bytes == 4) v128.store32_lane(target, value, 0);
    else if (bytes == 2) v128.store16_lane(target, value, 0);
    else v128.store8_lane(target, value, 0);
  }

  /** `storeLow` of four vectors, end to end. */
  @inline static storeFour(target: usize, a: v128, b: v128, c: v128, d: v128, bytes: usize): void {
    if (bytes == 16) {
      v128.store(target, a);
      v128.store(target, b, 16);
      v128.store(target, c, 32);
      v128.store(target, d, 48);
    } else if (bytes == 8) {
      v128.store(target, Simd.zipLow<u64>(a, b));
      v128.store(target, Simd.zipLow<u64>(c, d), 16);
    } else if (bytes == 4) {
      v128.store(target, Simd.zipLow<u64>(Simd.zipLow<u32>(a, b), Simd.zipLow<u32>(c, d)));
    } else {
      v128.store64_lane(target, Simd.zipLow<u32>(Simd.zipLow<u16>(a, b), Simd.zipLow<u16>(c, d)), 0);
    }
  }

  /** Alternates the lanes of the low halves of `a` and `b`. */
  @inline static zipLow<T>(a: v128, b: v128): v128 {
    if (sizeof<T>() == 1) return v128.shuffle<u8>(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    else if (sizeof<T>() == 2) return v128.shuffle<u16>(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
    else if (sizeof<T>() == 4) return v128.shuffle<u32>(a, b, 0, 4, 1, 5);
    else return v128.shuffle<u64>(a, b, 0, 2);
  }

  @inline static zipHigh<T>(a: v128, b: v128): v128 {
    if (sizeof<T>() == 1) return v128.shuffle<u8>(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    else if (sizeof<T>() == 2) return v128.shuffle<u16>(a, b, 4, 12, 5, 13, 6, 14, 7, 15);
    else if (sizeof<T>() == 4) return v128.shuffle<u32>(a, b, 2, 6, 3, 7);
    else return v128.shuffle<u64>(a, b, 1, 3);
  }

  /** Extends the low integer lanes of `From` to the width of `To`. */
  @inline static widen<From, To>(value: v128): v128 {
    if (sizeof<From>() <= 1 && sizeof<To>() > 1) {
      value = isSigned<From>() ? i16x8.extend_low_i8x16_s(value) : i16x8.extend_low_i8x16_u(value);
    }
    if (sizeof<From>() <= 2 && sizeof<To>() > 2) {
      value = isSigned<From>() ? i32x4.extend_low_i16x8_s(value) : i32x4.extend_low_i16x8_u(value);
    }
    if (sizeof<From>() <= 4 && sizeof<To>() > 4) {
      value = isSigned<From>() ? i64x2.extend_low_i32x4_s(value) : i64x2.extend_low_i32x4_u(value);
    }
    return value;
  }

  /** Packs lanes as wide as `From` into the low lanes of the width of `To`. Each must fit that width, signed. */
  @inline static pack<From, To>(value: v128): v128 {
    if (sizeof<From>() > 4 && sizeof<To>() <= 4) value = v128.shuffle<u32>(value, value, 0, 2, 0, 2);
    if (sizeof<From>() > 2 && sizeof<To>() <= 2) value = i16x8.narrow_i32x4_s(value, value);
    if (sizeof<From>() > 1 && sizeof<To>() == 1) value = i8x16.narrow_i16x8_s(value, value);
    return value;
  }

  /** A comparison's mask over lanes of `T`, as bytes of 0 or 1 in the low lanes. */
  @inline static maskToBools<T>(mask: v128): v128 {
    return i8x16.abs(Simd.pack<T, u8>(mask));
  }

  @inline static mul<T>(a: v128, b: v128): v128 {
    if (sizeof<T>() == 1) {
      const even = i16x8.shr_u(i16x8.shl(i16x8.mul(a, b), 8), 8);
      return v128.or(even, i16x8.shl(i16x8.mul(i16x8.shr_u(a, 8), i16x8.shr_u(b, 8)), 8));
    } else if (isInteger<T>() && sizeof<T>() == 8) return i64x2.mul(a, b);
    else return v128.mul<T>(a, b);
  }
}

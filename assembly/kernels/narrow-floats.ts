// float16, bfloat16 and the four float8s, to and from float32.
import { DType } from '../abi/dtypes';
import { Simd } from './simd';

/** The columns of FORMATS. Codes are without their sign. */
enum Field {
  /** Mantissa bits that float32 has and this format lacks. */
  DroppedBits,
  /** The same, as a float32 exponent. */
  DroppedExponent,
  /** As float32 bits. */
  SmallestNormal,
  /** 2 to the power of float32's exponent bias less this format's, as float32 bits. */
  Scale,
  LargestCode,
  /** Infinity, or NaN where there is none. */
  OverflowCode,
  NanCode,
  /** The code that takes no sign: 0 where negative zero's code is the only NaN, else one that never occurs. */
  UnsignedCode,
  Count,
}

// biome-ignore format: a table
const FORMATS = memory.data<i32>([
  13, 13 << 23, 113 << 23, 239 << 23, 0x7bff, 0x7c00, 0x7e00, -1, // float16
  20, 20 << 23, 121 << 23, 247 << 23, 0x7e, 0x7f, 0x7f, -1, // float8e4m3fn
  20, 20 << 23, 120 << 23, 246 << 23, 0x7f, 0x80, 0x80, 0, // float8e4m3fnuz
  21, 21 << 23, 113 << 23, 239 << 23, 0x7b, 0x7c, 0x7e, -1, // float8e5m2
  21, 21 << 23, 112 << 23, 238 << 23, 0x7f, 0x80, 0x80, 0, // float8e5m2fnuz
]);

/** The constants that the ops below take as `this`. */
export function narrowFormatOf(dtype: DType): usize {
  return FORMATS + (dtype == DType.Float16 ? 0 : dtype - DType.Float8E4M3FN + 1) * Field.Count * 4;
}

enum Bits {
  Magnitude,
  Exponent,
  Low7,
  BeyondEveryFormat,
  Low15,
  One,
  Quiet,
  Sign,
}

const BITS = memory.data<u32>([0x7fffffff, 0x7f800000, 0x7f, (127 + 20) << 23, 0x7fff, 1, 1 << 22, 0x80000000]);

class Lanes {
  @inline static bits(which: Bits): v128 {
    return Simd.constant<u32>(BITS, which);
  }

  @inline static field(format: usize, which: Field): v128 {
    return Simd.constant<u32>(format, which);
  }

  /** A constant for float16, since a variable shift costs more. */
  @inline static droppedBits<Code>(format: usize): i32 {
    return sizeof<Code>() == 2 ? 13 : load<i32>(format + Field.DroppedBits * 4);
  }

  @inline static narrow<Code>(format: usize, value: v128, limit: Field): v128 {
    const smallestNormal = Lanes.field(format, Field.SmallestNormal);
    const magnitude = i32x4.min_u(v128.and(value, Lanes.bits(Bits.Magnitude)), Lanes.bits(Bits.BeyondEveryFormat));
    const exponent = i32x4.max_u(v128.and(magnitude, Lanes.bits(Bits.Exponent)), smallestNormal);
    // Adding a power of two whose last place is the format's makes the FPU do the rounding, of subnormals too.
    const rounder = i32x4.add(exponent, Lanes.field(format, Field.DroppedExponent));
    const mantissa = i32x4.sub(f32x4.add(magnitude, rounder), rounder);
    let code = i32x4.add(mantissa, i32x4.shr_u(i32x4.sub(exponent, smallestNormal), Lanes.droppedBits<Code>(format)));
    code = i32x4.min_u(code, Lanes.field(format, limit));
    // No limit is above the code for NaN.
    code = i32x4.max_u(code, v128.and(f32x4.ne(value, value), Lanes.field(format, Field.NanCode)));
    let sign = i32x4.shl(i32x4.shr_u(value, 31), 8 * sizeof<Code>() - 1);
    if (sizeof<Code>() == 1) sign = v128.andnot(sign, i32x4.eq(code, Lanes.field(format, Field.UnsignedCode)));
    code = v128.or(code, sign);
    code = i16x8.narrow_i32x4_u(code, code);
    return sizeof<Code>() == 2 ? code : i8x16.narrow_i16x8_u(code, code);
  }
}

@final
@unmanaged
export class ToNarrowFloat<Code> {
  @inline vector<_T>(value: v128): v128 {
    return Lanes.narrow<Code>(changetype<usize>(this), value, Field.OverflowCode);
  }
}

@final
@unmanaged
export class ToFloat8Saturating {
  @inline vector<_T>(value: v128): v128 {
    return Lanes.narrow<u8>(changetype<usize>(this), value, Field.LargestCode);
  }
}

@final
@unmanaged
export class FromNarrowFloat {
  @inline vector<Code>(codes: v128): v128 {
    const format = changetype<usize>(this);
    const dropped = Lanes.droppedBits<Code>(format);
    const signed = sizeof<Code>() == 2 ? Simd.widen<i16, i32>(codes) : Simd.widen<i8, i32>(codes);
    const code = v128.and(signed, Lanes.bits(sizeof<Code>() == 2 ? Bits.Low15 : Bits.Low7));
    // With its fields in place, the code is a float32 that only lacks the difference of the exponent biases.
    const placed = v128.or(i32x4.shl(code, dropped), v128.and(signed, Lanes.bits(Bits.Sign)));
    const value = f32x4.mul(placed, Lanes.field(format, Field.Scale));
    const isBeyond = i32x4.gt_s(code, Lanes.field(format, Field.LargestCode));
    let special = v128.and(isBeyond, Lanes.bits(Bits.Exponent));
    if (sizeof<Code>() == 1) {
      const isUnsigned = i32x4.eq(code, Lanes.field(format, Field.UnsignedCode));
      special = v128.or(special, v128.and(i32x4.shr_s(signed, 31), isUnsigned));
    }
    return v128.or(value, special);
  }
}

@final
@unmanaged
export class ToBFloat16 {
  @inline vector<_T>(value: v128): v128 {
    const isNan = f32x4.ne(value, value);
    const lastKeptBit = v128.and(i32x4.shr_u(value, 16), Lanes.bits(Bits.One));
    const carry = v128.andnot(i32x4.add(lastKeptBit, Lanes.bits(Bits.Low15)), isNan);
    const rounded = v128.or(i32x4.add(value, carry), v128.and(isNan, Lanes.bits(Bits.Quiet)));
    return Simd.pack<i32, i16>(i32x4.shr_s(rounded, 16));
  }
}

@final
@unmanaged
export class FromBFloat16 {
  @inline vector<_T>(codes: v128): v128 {
    return i32x4.shl(i32x4.extend_low_i16x8_u(codes), 16);
  }
}

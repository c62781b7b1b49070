// A JS scalar arrives as a held tensor of rank 0, in the widest dtype of its kind and marked as a Scalar.
import { DType } from '../abi/dtypes';
import { ErrorCode } from '../abi/errors';
import { bitsOf, isIntegral, Kind, kindOf } from '../dtype/dtype';
import { promote } from '../dtype/promotion';
import { fail } from '../host';
import { retain } from '../object/object';
import { Str } from '../object/str';
import { Shape } from './shape';
import { Flag, newTensor, Tensor } from './tensor';

/** Address 0 holds zeros. */
export const RANK_ZERO = changetype<Shape>(0);

function newScalar<T>(dtype: DType, value: T): Tensor {
  const scalar = newTensor(RANK_ZERO, dtype);
  scalar.flags |= Flag.Scalar;
  store<T>(scalar.data, value);
  return scalar;
}

export function numberScalar(value: f64): Tensor {
  return newScalar<f64>(DType.Float64, value);
}

/** `isUnsigned` for 2^63 and above. */
export function integerScalar(value: i64, isUnsigned: bool): Tensor {
  return newScalar<i64>(isUnsigned ? DType.Uint64 : DType.Int64, value);
}

export function boolScalar(value: bool): Tensor {
  return newScalar<bool>(DType.Bool, value);
}

export function complexScalar(re: f64, im: f64): Tensor {
  return newScalar<v128>(DType.Complex128, f64x2(re, im));
}

export function stringScalar(text: Str): Tensor {
  const scalar = newScalar<Str>(DType.String, text);
  retain(text);
  return scalar;
}

/** The nearest double to a real scalar. */
export function scalarValue(scalar: Tensor): f64 {
  if (scalar.dtype == DType.Bool) return load<u8>(scalar.data);
  if (scalar.dtype == DType.Int64) return <f64>load<i64>(scalar.data);
  return scalar.dtype == DType.Uint64 ? <f64>load<u64>(scalar.data) : load<f64>(scalar.data);
}

function isWhole(value: f64): bool {
  return isFinite(value) && trunc(value) == value;
}

/** Whether bool or an integer dtype holds `value`. */
export function holdsNumber(dtype: DType, value: f64): bool {
  const isSigned = kindOf(dtype) == Kind.Signed;
  const limit = reinterpret<f64>((<u64>(1023 + bitsOf(dtype) - i32(isSigned))) << 52);
  return isWhole(value) && value < limit && value >= (isSigned ? -limit : 0);
}

/** Whether `dtype` holds the scalar's value. Floats hold every real number, by rounding it. */
export function holdsScalar(dtype: DType, scalar: Tensor): bool {
  const kind = kindOf(dtype);
  if (kind >= Kind.Float || kindOf(scalar.dtype) > Kind.Float) {
    return scalar.dtype == DType.String ? kind == Kind.String : kind != Kind.String && kind >= kindOf(scalar.dtype);
  }
  // A double would round the largest of these out of range.
  if (scalar.dtype == dtype) return true;
  return holdsNumber(dtype, scalarValue(scalar));
}

/** Does nothing for a tensor that is not a JS scalar. */
export function checkHolds(dtype: DType, operand: Tensor): void {
  if (!operand.has(Flag.Scalar) || holdsScalar(dtype, operand)) return;
  if (operand.dtype == DType.String || dtype == DType.String || operand.dtype == DType.Complex128) {
    fail(ErrorCode.INVALID_ARGUMENT, '{dtype} cannot hold {value}; pass a value of its kind', dtype, operand);
  }
  fail(
    ErrorCode.INVALID_ARGUMENT,
    '{dtype} cannot hold {value}; pass a whole number in its range, or use a wider dtype',
    dtype,
    operand,
  );
}

/** The dtype that a scalar takes beside a tensor of `dtype`, whether or not it fits. */
export function adoptedType(scalar: Tensor, dtype: DType): DType {
  if (scalar.dtype == DType.String || dtype == DType.String) return promote(scalar.dtype, dtype);
  if (scalar.dtype == DType.Complex128) return promote(DType.Complex64, dtype);
  if (dtype == DType.Bool) return scalar.dtype == DType.Float64 ? DType.Float32 : scalar.dtype;
  return isIntegral(dtype) && !isWhole(scalarValue(scalar)) ? DType.Float32 : dtype;
}

/** The dtype of an operation on both. Of two scalars, a number counts as float32. */
export function commonType(a: Tensor, b: Tensor): DType {
  if (!a.has(Flag.Scalar)) return b.has(Flag.Scalar) ? adoptedType(b, a.dtype) : promote(a.dtype, b.dtype);
  if (!b.has(Flag.Scalar)) return adoptedType(a, b.dtype);
  return promote(defaultType(a), defaultType(b));
}

function defaultType(scalar: Tensor): DType {
  if (scalar.dtype == DType.Float64) return DType.Float32;
  return scalar.dtype == DType.Complex128 ? DType.Complex64 : scalar.dtype;
}

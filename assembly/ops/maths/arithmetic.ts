import { Arithmetic } from '../../abi/arithmetic';
import { DType } from '../../abi/dtypes';
import { ErrorCode } from '../../abi/errors';
import { computeTypeOf, isComplex, isFloating, requireNumeric, requireReal, sizeOf } from '../../dtype/dtype';
import { floatTypeOf } from '../../dtype/promotion';
import { fail } from '../../host';
import { BinaryOp, ComplexOp, Kernel, mapBinary, mapComplex, mapParts, mapScalars } from '../../kernels/map';
import { Add, Div, Mul, Sub } from '../../kernels/maths/arithmetic';
import { FlooredRemainder, TruncatedDiv, TruncatedRemainder } from '../../kernels/maths/division';
import { mapLong } from '../../kernels/maths/series';
import { commonType, holdsScalar, scalarValue } from '../../tensor/scalars';
import { Flag, Tensor } from '../../tensor/tensor';
import { adopted } from '../copy';
import { combine, elementwise } from '../elementwise';
import { deliver } from '../results';
import { binaryKernel } from './pickers';
import { hasZero } from './predicates';

declare class DivisionOp {
  vector<T>(a: v128, b: v128): v128;
  scalar<T>(a: T, b: T): T;
}

function divisionKernel<Op extends DivisionOp>(as: DType): Kernel {
  if (isFloating(as)) return as == DType.Float32 ? mapLong<Op, f32>() : mapLong<Op, f64>();
  if (sizeOf(as) == 8) return as == DType.Int64 ? mapScalars<Op, i64>() : mapScalars<Op, u64>();
  return as == DType.Int32 ? mapLong<Op, i32>() : mapLong<Op, u32>();
}

/** Narrow integers are divided as int32. */
function dividedAs(dtype: DType): DType {
  const as = computeTypeOf(dtype);
  return sizeOf(as) < 4 ? DType.Int32 : as;
}

function partwiseKernel<Op extends BinaryOp>(as: DType): Kernel {
  if (isComplex(as)) return as == DType.Complex64 ? mapParts<Op, f32>() : mapParts<Op, f64>();
  return binaryKernel<Op>(as);
}

function complexKernel<Op extends ComplexOp>(as: DType): Kernel {
  return as == DType.Complex64 ? mapComplex<Op, f32>() : mapComplex<Op, f64>();
}

function arithmeticKernel(op: Arithmetic, as: DType): Kernel {
  if (op == Arithmetic.Add) return partwiseKernel<Add>(as);
  if (op == Arithmetic.Sub) return partwiseKernel<Sub>(as);
  return isComplex(as) ? complexKernel<Mul>(as) : binaryKernel<Mul>(as);
}

/** `out`, or held. */
export function calculate(op: Arithmetic, a: Tensor, b: Tensor, out: Tensor | null): Tensor {
  const dtype = commonType(a, b);
  requireNumeric(dtype);
  if (dtype == DType.Bool && op == Arithmetic.Sub) {
    fail(ErrorCode.UNSUPPORTED_DTYPE, 'bool cannot be subtracted from bool; use xor, or cast first');
  }
  return combine(arithmeticKernel(op, computeTypeOf(dtype)), a, b, dtype, out);
}

/** Division does not round a scalar to the tensor's dtype, and works in doubles for one beyond float32's range. */
function divisionTypeOf(dtype: DType, divisor: Tensor): DType {
  const as = dividedAs(dtype);
  if (as != DType.Float32 || !divisor.has(Flag.Scalar)) return as;
  const magnitude = abs(scalarValue(divisor));
  return magnitude > f32.MAX_VALUE || magnitude < f32.MIN_NORMAL_VALUE ? DType.Float64 : as;
}

/** `out`, or held. */
export function quotient(a: Tensor, b: Tensor, out: Tensor | null): Tensor {
  const dtype = floatTypeOf(commonType(a, b));
  requireNumeric(dtype);
  const as = divisionTypeOf(dtype, b);
  let kernel = as == DType.Float32 ? mapBinary<Div, f32, f32>() : mapBinary<Div, f64, f64>();
  if (isComplex(as)) kernel = complexKernel<Div>(as);
  b = adopted(b, as);
  return elementwise(kernel, 2).input(a, as).input(b, as).run(dtype, as, out);
}

function checkDivisor(divisor: Tensor): void {
  if (hasZero(divisor))
    fail(ErrorCode.INVALID_ARGUMENT, 'integer division by zero; cast to a float dtype to get infinity or NaN');
}

function truncatedQuotient(a: Tensor, b: Tensor, out: Tensor | null): Tensor {
  const dtype = commonType(a, b);
  requireReal(dtype);
  let as = divisionTypeOf(dtype, b);
  if (b.has(Flag.Scalar) && !holdsScalar(as, b)) as = dtype == DType.Uint64 ? dtype : DType.Int64;
  b = adopted(b, as);
  if (!isFloating(dtype) && a.count) checkDivisor(b);
  return elementwise(divisionKernel<TruncatedDiv>(as), 8).input(a, as).input(b, as).run(dtype, as, out);
}

/** `out`, or held. The remainder has the sign of `a` if the quotient `truncates`, and otherwise that of `b`. */
export function remainder(a: Tensor, b: Tensor, truncates: bool, out: Tensor | null): Tensor {
  const dtype = commonType(a, b);
  requireReal(dtype);
  const as = dividedAs(dtype);
  a = adopted(a, dtype);
  b = adopted(b, dtype);
  if (!isFloating(dtype) && a.count) checkDivisor(b);
  const kernel = truncates ? divisionKernel<TruncatedRemainder>(as) : divisionKernel<FlooredRemainder>(as);
  return elementwise(kernel, 8).input(a, as).input(b, as).run(dtype, as, out);
}

export function modulo(a: Tensor, b: Tensor, truncates: bool, out: Tensor | null): Tensor {
  return deliver(remainder(a, b, truncates, out), out);
}

export function arithmetic(op: Arithmetic, a: Tensor, b: Tensor, out: Tensor | null): Tensor {
  return deliver(calculate(op, a, b, out), out);
}

export function divide(a: Tensor, b: Tensor, truncates: bool, out: Tensor | null): Tensor {
  return deliver(truncates ? truncatedQuotient(a, b, out) : quotient(a, b, out), out);
}

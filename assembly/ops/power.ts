import { DType } from '../abi/dtypes';
import { Comparison } from '../abi/elementwise';
import { ErrorCode } from '../abi/errors';
import { computeTypeOf, isFloating, Kind, kindOf, requireReal, sizeOf } from '../dtype/dtype';
import { fail } from '../host';
import { Kernel, mapBinary, mapScalars } from '../kernels/map';
import { Cube, FloatPow, HalfPower, IntegerPow, InverseHalfPower, Square } from '../kernels/power';
import { Reciprocal } from '../kernels/unary';
import { commonType, numberScalar } from '../tensor/scalars';
import { Tensor } from '../tensor/tensor';
import { compared } from './comparison';
import { adopted, denseAs } from './copy';
import { combine, elementwise } from './elementwise';
import { hasZero } from './predicates';
import { deliver } from './results';
import { floatKernel } from './unary';

function powerKernel(as: DType): Kernel {
  if (isFloating(as)) return as == DType.Float32 ? mapBinary<FloatPow, f32, f32>() : mapScalars<FloatPow, f64>();
  if (sizeOf(as) <= 2) return sizeOf(as) == 1 ? mapBinary<IntegerPow, u8, u8>() : mapBinary<IntegerPow, u16, u16>();
  return sizeOf(as) == 4 ? mapBinary<IntegerPow, u32, u32>() : mapBinary<IntegerPow, u64, u64>();
}

/** A kernel of the base alone, for the exponents that have one. */
function shortcutFor(exponent: f64, as: DType): Kernel | null {
  if (exponent == 2) return floatKernel<Square>(as);
  if (exponent == 3) return floatKernel<Cube>(as);
  if (exponent == 0.5) return floatKernel<HalfPower>(as);
  if (exponent == -0.5) return floatKernel<InverseHalfPower>(as);
  return exponent == -1 ? floatKernel<Reciprocal>(as) : null;
}

function checkExponent(exponent: Tensor): void {
  if (kindOf(exponent.dtype) == Kind.Signed && hasZero(compared(Comparison.Ge, exponent, numberScalar(0), null))) {
    fail(ErrorCode.INVALID_ARGUMENT, 'an integer cannot be raised to a negative power; cast to a float dtype first');
  }
}

/** `out`, or held. */
export function raised(base: Tensor, exponent: Tensor, out: Tensor | null): Tensor {
  const dtype = commonType(base, exponent);
  requireReal(dtype);
  const as = computeTypeOf(dtype);
  base = adopted(base, dtype);
  exponent = adopted(exponent, dtype);
  if (!isFloating(dtype)) {
    if (base.count) checkExponent(exponent);
  } else if (!exponent.rank) {
    const shortcut = shortcutFor(load<f64>(denseAs(exponent, DType.Float64).data), as);
    if (shortcut) return elementwise(shortcut, 2).input(base, as).run(dtype, as, out);
  }
  return combine(powerKernel(as), base, exponent, dtype, out, isFloating(dtype) ? 24 : 4);
}

export function power(base: Tensor, exponent: Tensor, out: Tensor | null): Tensor {
  return deliver(raised(base, exponent, out), out);
}

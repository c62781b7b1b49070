import { DType } from '../../abi/dtypes';
import { Comparison } from '../../abi/elementwise';
import { ErrorCode } from '../../abi/errors';
import { computeTypeOf, isFloating, Kind, kindOf, requireReal, sizeOf } from '../../dtype/dtype';
import { fail } from '../../host';
import { Kernel, mapScalars } from '../../kernels/map';
import { Mul } from '../../kernels/maths/arithmetic';
import {
  Cube,
  DoublePow,
  FourthPower,
  HalfPower,
  IntegerPow,
  InverseHalfPower,
  InverseSquare,
  singlePowers,
} from '../../kernels/maths/power';
import { mapLong } from '../../kernels/maths/series';
import { Reciprocal } from '../../kernels/maths/unary';
import { commonType, numberScalar } from '../../tensor/scalars';
import { Tensor } from '../../tensor/tensor';
import { adopted, denseAs } from '../copy';
import { combine, elementwise } from '../elementwise';
import { deliver } from '../results';
import { compared } from './comparison';
import { binaryKernel, floatKernel } from './pickers';
import { hasZero } from './predicates';

function powerKernel(as: DType): Kernel {
  if (as == DType.Float32) return singlePowers;
  if (as == DType.Float64) return mapScalars<DoublePow, f64>();
  if (sizeOf(as) <= 2) return sizeOf(as) == 1 ? mapLong<IntegerPow, u8>() : mapLong<IntegerPow, u16>();
  return sizeOf(as) == 4 ? mapLong<IntegerPow, u32>() : mapLong<IntegerPow, u64>();
}

/** A kernel of the base alone, for the exponents that have one. */
function shortcutFor(exponent: f64, as: DType): Kernel | null {
  if (exponent == 3) return floatKernel<Cube>(as);
  if (exponent == 4) return floatKernel<FourthPower>(as);
  if (exponent == -2) return floatKernel<InverseSquare>(as);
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
  if (!isFloating(dtype) && base.count) checkExponent(exponent);
  if (!exponent.rank) {
    const value = load<f64>(denseAs(exponent, DType.Float64).data);
    if (value == 2) return combine(binaryKernel<Mul>(as), base, base, dtype, out);
    const shortcut = isFloating(dtype) ? shortcutFor(value, as) : null;
    if (shortcut) return elementwise(shortcut, 2).input(base, as).run(dtype, as, out);
  }
  return combine(powerKernel(as), base, exponent, dtype, out, isFloating(dtype) ? 24 : 4);
}

export function power(base: Tensor, exponent: Tensor, out: Tensor | null): Tensor {
  return deliver(raised(base, exponent, out), out);
}

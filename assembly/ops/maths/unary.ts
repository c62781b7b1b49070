import { DType } from '../../abi/dtypes';
import { Unary } from '../../abi/elementwise';
import { ErrorCode } from '../../abi/errors';
import {
  computeTypeOf,
  isComplex,
  isFloating,
  Kind,
  kindOf,
  realTypeOf,
  requireNumeric,
  requireReal,
  sizeOf,
  visitType,
} from '../../dtype/dtype';
import { floatTypeOf } from '../../dtype/promotion';
import { fail } from '../../host';
import { BinaryOp, Kernel, mapUnary, UnaryOp } from '../../kernels/map';
import { IsInfinite, IsNan, mapTest, outcomeOfFailure } from '../../kernels/maths/comparison';
import { mapSeries, SeriesOp } from '../../kernels/maths/series';
import { Erf, Exp, Log, Sigmoid, Tanh } from '../../kernels/maths/transcendental';
import {
  Abs,
  Ceil,
  doubleMagnitudes,
  Floor,
  Neg,
  Reciprocal,
  Relu,
  Round,
  Sign,
  SingleMagnitude,
  Sqrt,
} from '../../kernels/maths/unary';
import { Tensor } from '../../tensor/tensor';
import { converted } from '../copy';
import { elementwise } from '../elementwise';
import { deliver } from '../results';
import { floatKernel } from './pickers';

/** Of the functions built on exp, as a multiple of an addition's. */
const SERIES_COST: u32 = 8;

function seriesKernel<Op extends SeriesOp>(as: DType): Kernel {
  return as == DType.Float32 ? mapSeries<Op, f32>() : mapSeries<Op, f64>();
}

/** Takes unsigned integers as signed. */
function signedKernel<Op extends UnaryOp>(as: DType): Kernel {
  if (isFloating(as)) return floatKernel<Op>(as);
  if (sizeOf(as) <= 2) return sizeOf(as) == 1 ? mapUnary<Op, i8, i8>() : mapUnary<Op, i16, i16>();
  return sizeOf(as) == 4 ? mapUnary<Op, i32, i32>() : mapUnary<Op, i64, i64>();
}

function negateParts<T>(): Kernel {
  return (out: usize, a: usize, b: usize, c: usize, count: i32): void => {
    const kernel = mapUnary<Neg, T, T>();
    kernel(out, a, b, c, 2 * count);
  };
}

@final
@unmanaged
class SignKernels {
  visit<T>(): Kernel {
    return mapUnary<Sign, T, T>();
  }
}

function unaryKernel(op: Unary, as: DType): Kernel {
  switch (op) {
    case Unary.Abs:
      return signedKernel<Abs>(as);
    case Unary.Relu:
      return signedKernel<Relu>(as);
    case Unary.Sign:
      return visitType<SignKernels, Kernel>(as);
    case Unary.Floor:
      return floatKernel<Floor>(as);
    case Unary.Ceil:
      return floatKernel<Ceil>(as);
    case Unary.Round:
      return floatKernel<Round>(as);
    case Unary.Sqrt:
      return floatKernel<Sqrt>(as);
    case Unary.Reciprocal:
      return floatKernel<Reciprocal>(as);
    case Unary.Exp:
      return seriesKernel<Exp>(as);
    case Unary.Log:
      return seriesKernel<Log>(as);
    case Unary.Tanh:
      return seriesKernel<Tanh>(as);
    case Unary.Sigmoid:
      return seriesKernel<Sigmoid>(as);
    default:
      assert(op == Unary.Erf);
      return seriesKernel<Erf>(as);
  }
}

/** `out`, or held. */
export function negated(x: Tensor, out: Tensor | null): Tensor {
  requireNumeric(x.dtype);
  if (x.dtype == DType.Bool) fail(ErrorCode.UNSUPPORTED_DTYPE, 'bool cannot be negated; use not, or cast first');
  const as = computeTypeOf(x.dtype);
  const kernel = !isComplex(as)
    ? signedKernel<Neg>(as)
    : as == DType.Complex64
      ? negateParts<f32>()
      : negateParts<f64>();
  return elementwise(kernel).input(x, as).run(x.dtype, as, out);
}

function magnitudes(x: Tensor, out: Tensor | null): Tensor {
  const dtype = realTypeOf(x.dtype);
  const kernel: Kernel = dtype == DType.Float32 ? mapUnary<SingleMagnitude, u64, f32>() : doubleMagnitudes;
  return elementwise(kernel, 4).input(x, x.dtype).run(dtype, dtype, out);
}

function classified<Op extends BinaryOp>(x: Tensor, out: Tensor | null): Tensor {
  const as = computeTypeOf(floatTypeOf(x.dtype));
  const kernel = as == DType.Float32 ? mapTest<Op, f32>() : mapTest<Op, f64>();
  return elementwise(kernel, 1, outcomeOfFailure(false)).input(x, as).input(x, as).run(DType.Bool, DType.Bool, out);
}

function changesNothing(op: Unary, dtype: DType): bool {
  if (op == Unary.Abs || op == Unary.Relu) return kindOf(dtype) < Kind.Signed;
  return op >= Unary.Floor && op <= Unary.Round && !isFloating(dtype);
}

function applied(op: Unary, x: Tensor, out: Tensor | null): Tensor {
  if (op == Unary.Neg) return negated(x, out);
  if (op == Unary.Abs && isComplex(x.dtype)) return magnitudes(x, out);
  requireReal(x.dtype);
  if (op == Unary.IsNaN) return classified<IsNan>(x, out);
  if (op == Unary.IsInf) return classified<IsInfinite>(x, out);
  if (changesNothing(op, x.dtype)) return out ? x : converted(x, x.dtype);
  const dtype = op >= Unary.Sqrt ? floatTypeOf(x.dtype) : x.dtype;
  const as = computeTypeOf(dtype);
  return elementwise(unaryKernel(op, as), op >= Unary.Exp ? SERIES_COST : op >= Unary.Sqrt ? 2 : 1)
    .input(x, as)
    .run(dtype, as, out);
}

export function unary(op: Unary, x: Tensor, out: Tensor | null): Tensor {
  return deliver(applied(op, x, out), out);
}

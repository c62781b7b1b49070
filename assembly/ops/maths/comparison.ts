import { DType } from '../../abi/dtypes';
import { Comparison } from '../../abi/elementwise';
import { computeTypeOf, isComplex, isFloating, requireReal, sizeOf, visitType } from '../../dtype/dtype';
import { Kernel } from '../../kernels/map';
import {
  Equal,
  equalComplex,
  equalStrings,
  Less,
  LessOrEqual,
  mapTest,
  outcomeOfFailure,
} from '../../kernels/maths/comparison';
import { boolScalar, commonType, holdsScalar, numberScalar, scalarValue } from '../../tensor/scalars';
import { Flag, Tensor } from '../../tensor/tensor';
import { broadcasted } from '../../tensor/views';
import { assign, converted } from '../copy';
import { elementwise } from '../elementwise';
import { checkOut, deliver } from '../results';

@final
@unmanaged
class LessKernels {
  visit<T>(): Kernel {
    return mapTest<Less, T>();
  }
}

function equalityKernel(as: DType): Kernel {
  if (as == DType.String) return equalStrings;
  if (isComplex(as)) return as == DType.Complex64 ? equalComplex<f32>() : equalComplex<f64>();
  if (isFloating(as)) return as == DType.Float32 ? mapTest<Equal, f32>() : mapTest<Equal, f64>();
  if (sizeOf(as) <= 2) return sizeOf(as) == 1 ? mapTest<Equal, u8>() : mapTest<Equal, u16>();
  return sizeOf(as) == 4 ? mapTest<Equal, u32>() : mapTest<Equal, u64>();
}

function tested(kernel: Kernel, isInverted: bool, a: Tensor, b: Tensor, as: DType, out: Tensor | null): Tensor {
  return elementwise(kernel, 1, outcomeOfFailure(isInverted))
    .input(a, as)
    .input(b, as)
    .run(DType.Bool, DType.Bool, out);
}

function comparedAs(op: Comparison, a: Tensor, b: Tensor, as: DType, out: Tensor | null): Tensor {
  if (op <= Comparison.Ne) return tested(equalityKernel(as), op == Comparison.Ne, a, b, as, out);
  const low = op <= Comparison.Le ? a : b;
  const high = op <= Comparison.Le ? b : a;
  const less = visitType<LessKernels, Kernel>(as);
  if (op == Comparison.Lt || op == Comparison.Gt) return tested(less, false, low, high, as, out);
  if (!isFloating(as)) return tested(less, true, high, low, as, out);
  const kernel = as == DType.Float32 ? mapTest<LessOrEqual, f32>() : mapTest<LessOrEqual, f64>();
  return tested(kernel, false, low, high, as, out);
}

/** The result for a scalar that no element can equal, or be ordered against. */
function unrelated(op: Comparison, x: Tensor, out: Tensor | null): Tensor {
  const outcome = boolScalar(op == Comparison.Ne);
  if (!out) return converted(broadcasted(outcome, x.shape), DType.Bool);
  checkOut(out, x.shape, DType.Bool);
  assign(out, outcome);
  return out;
}

function comparedWithComplex(op: Comparison, x: Tensor, scalar: Tensor, excess: i32, out: Tensor | null): Tensor {
  const wanted = converted(scalar, DType.Complex128).data;
  const nearest = converted(scalar, x.dtype);
  const isHeld =
    !excess && i64x2.all_true(f64x2.eq(v128.load(wanted), v128.load(converted(nearest, DType.Complex128).data)));
  return isHeld ? comparedAs(op, x, nearest, x.dtype, out) : unrelated(op, x, out);
}

/** A scalar that the dtype lacks gives way to a neighbour that it has, and the comparison is adjusted to suit. */
function comparedWithReal(op: Comparison, x: Tensor, scalar: Tensor, excess: i32, out: Tensor | null): Tensor {
  const as = computeTypeOf(x.dtype);
  const value = scalarValue(scalar);
  if (isNaN(value)) return unrelated(op, x, out);
  if (!isFloating(as) && holdsScalar(as, scalar)) return comparedAs(op, x, converted(scalar, as), as, out);
  // A cast to an integer truncates and saturates, so it moves toward 0.
  const neighbour = converted(numberScalar(value), as);
  let isBelow = value > 0;
  if (isFloating(as)) {
    const rounded = as == DType.Float32 ? <f64>(<f32>value) : value;
    if (rounded == value && !excess) return comparedAs(op, x, neighbour, as, out);
    isBelow = rounded == value ? excess > 0 : rounded < value;
  }
  if (op <= Comparison.Ne) return unrelated(op, x, out);
  if (op <= Comparison.Le) return comparedAs(isBelow ? Comparison.Le : Comparison.Lt, x, neighbour, as, out);
  return comparedAs(isBelow ? Comparison.Gt : Comparison.Ge, x, neighbour, as, out);
}

/** `out`, or held. Only `b` may be a JS scalar; `excess` is the sign of its true value less its `scalarValue`. */
export function compared(op: Comparison, a: Tensor, b: Tensor, out: Tensor | null, excess: i32 = 0): Tensor {
  const dtype = commonType(a, b);
  if (op > Comparison.Ne) requireReal(dtype);
  if (!b.has(Flag.Scalar) || dtype == DType.String) return comparedAs(op, a, b, computeTypeOf(dtype), out);
  if (isComplex(a.dtype)) return comparedWithComplex(op, a, b, excess, out);
  if (!isComplex(b.dtype)) return comparedWithReal(op, a, b, excess, out);
  return load<f64>(b.data, 8) == 0
    ? comparedWithReal(op, a, numberScalar(load<f64>(b.data)), 0, out)
    : unrelated(op, a, out);
}

export function compare(op: Comparison, a: Tensor, b: Tensor, excess: i32, out: Tensor | null): Tensor {
  return deliver(compared(op, a, b, out, excess), out);
}

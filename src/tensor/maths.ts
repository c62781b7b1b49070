import { Unary } from '../../assembly/abi/elementwise.js';
import { readOptions } from '../runtime/arguments.js';
import type { DType } from '../runtime/dtypes.js';
import { enter } from '../runtime/errors.js';
import { wasm } from '../runtime/wasm.js';
import { type OutOption, passOut, resultOf } from './operands.js';
import type { FloatOf, RealOf } from './result-types.js';
import { pointerOf, type Tensor } from './tensor.js';

function unary<R extends DType>(name: string, op: Unary, x: unknown, options?: OutOption): Tensor<R> {
  enter(name);
  const { out } = readOptions(options);
  return resultOf(wasm.unary(op, pointerOf(x), passOut(out)), out);
}

/** Functions of each element. Each returns a new tensor that the caller disposes, or `out`. */
export class MathsMethods<D extends DType> {
  /** The negation. Integers wrap, unsigned ones too; bool is refused. */
  neg(options?: OutOption): Tensor<D> {
    return unary('neg', Unary.Neg, this, options);
  }

  /** The magnitude, which is real for complex numbers. The most negative integer wraps to itself. */
  abs(options?: OutOption): Tensor<RealOf<D>> {
    return unary('abs', Unary.Abs, this, options);
  }

  /** The square root; NaN below 0. Integers give float32. */
  sqrt(options?: OutOption): Tensor<FloatOf<D>> {
    return unary('sqrt', Unary.Sqrt, this, options);
  }

  /** 1 / x. Integers give float32. */
  reciprocal(options?: OutOption): Tensor<FloatOf<D>> {
    return unary('reciprocal', Unary.Reciprocal, this, options);
  }

  /** e^x, within 4 ULP. It underflows to exactly 0. Integers give float32. */
  exp(options?: OutOption): Tensor<FloatOf<D>> {
    return unary('exp', Unary.Exp, this, options);
  }

  /** The natural logarithm, within 4 ULP; -Infinity at 0 and NaN below. Integers give float32. */
  log(options?: OutOption): Tensor<FloatOf<D>> {
    return unary('log', Unary.Log, this, options);
  }

  /** The hyperbolic tangent, within 4 ULP. Integers give float32. */
  tanh(options?: OutOption): Tensor<FloatOf<D>> {
    return unary('tanh', Unary.Tanh, this, options);
  }

  /** 1 / (1 + e^-x), within 4 ULP, the tiniest results included. Integers give float32. */
  sigmoid(options?: OutOption): Tensor<FloatOf<D>> {
    return unary('sigmoid', Unary.Sigmoid, this, options);
  }

  /** The error function, within 4 ULP. Integers give float32. */
  erf(options?: OutOption): Tensor<FloatOf<D>> {
    return unary('erf', Unary.Erf, this, options);
  }

  /** The greater of x and 0. NaN stays NaN. */
  relu(options?: OutOption): Tensor<D> {
    return unary('relu', Unary.Relu, this, options);
  }

  /** Rounds down. Integers are copied. */
  floor(options?: OutOption): Tensor<D> {
    return unary('floor', Unary.Floor, this, options);
  }

  /** Rounds up. Integers are copied. */
  ceil(options?: OutOption): Tensor<D> {
    return unary('ceil', Unary.Ceil, this, options);
  }

  /** Rounds to the nearest whole number, and halves to the even one. Integers are copied. */
  round(options?: OutOption): Tensor<D> {
    return unary('round', Unary.Round, this, options);
  }

  /** -1, 0 or 1. NaN stays NaN, and -0 gives 0. */
  sign(options?: OutOption): Tensor<D> {
    return unary('sign', Unary.Sign, this, options);
  }

  /** Whether each element is NaN. No integer is. */
  isNaN(options?: OutOption): Tensor<'bool'> {
    return unary('isNaN', Unary.IsNaN, this, options);
  }

  /** Whether each element is infinite, of either sign. No integer is. */
  isInf(options?: OutOption): Tensor<'bool'> {
    return unary('isInf', Unary.IsInf, this, options);
  }
}

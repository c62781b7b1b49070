import { Arithmetic } from '../../assembly/abi/arithmetic.js';
import { readChoice, readOptions } from '../runtime/arguments.js';
import type { DType } from '../runtime/dtypes.js';
import { enter } from '../runtime/errors.js';
import { wasm } from '../runtime/wasm.js';
import { type Operand, type OutOption, passOperand, passOut, readOperand, resultOf } from './operands.js';
import type { Combined, FloatOf } from './result-types.js';
import { pointerOf, type Tensor } from './tensor.js';

function arithmetic<R extends DType>(
  name: string,
  op: Arithmetic,
  a: unknown,
  b: unknown,
  options?: OutOption,
): Tensor<R> {
  enter(name);
  const { out } = readOptions(options);
  const operand = readOperand(b);
  return resultOf(wasm.arithmetic(op, pointerOf(a), passOperand(operand), passOut(out)), out);
}

/** Each broadcasts and promotes its operands, and returns a new tensor that the caller disposes, or `out`. */
export class ArithmeticMethods<D extends DType> {
  /** The sum. Integers wrap. */
  add<X extends Operand>(x: X, options?: OutOption): Tensor<Combined<D, X>> {
    return arithmetic('add', Arithmetic.Add, this, x, options);
  }

  /** The difference. Integers wrap. */
  sub<X extends Operand>(x: X, options?: OutOption): Tensor<Combined<D, X>> {
    return arithmetic('sub', Arithmetic.Sub, this, x, options);
  }

  /** The product. Integers wrap. */
  mul<X extends Operand>(x: X, options?: OutOption): Tensor<Combined<D, X>> {
    return arithmetic('mul', Arithmetic.Mul, this, x, options);
  }

  /** The quotient rounded toward zero, in the operands' dtype. Integer division by zero throws. */
  div<X extends Operand>(x: X, options: OutOption & { rounding: 'trunc' }): Tensor<Combined<D, X>>;
  /** The true quotient, which is float32 for integers. */
  div<X extends Operand>(x: X, options?: OutOption & { rounding?: undefined }): Tensor<FloatOf<Combined<D, X>>>;
  div(x: Operand, options?: OutOption & { rounding?: 'trunc' }): Tensor {
    enter('div');
    const { out, rounding } = readOptions(options);
    const truncates = rounding !== undefined && readChoice(rounding, 'rounding', ['trunc']) === 0;
    const operand = readOperand(x);
    return resultOf(wasm.divide(pointerOf(this), passOperand(operand), truncates, passOut(out)), out);
  }
}

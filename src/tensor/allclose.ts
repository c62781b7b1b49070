import { readFlag, readNumber, readOptions } from '../runtime/arguments.js';
import { enter, failArgument } from '../runtime/errors.js';
import { wasm } from '../runtime/wasm.js';
import { type Operand, passOperand, readOperand } from './operands.js';

export interface CloseOptions {
  rtol?: number;
  atol?: number;
  /** Whether two NaNs count as close. */
  equalNan?: boolean;
}

export function readTolerance(value: unknown, name: string): number {
  const tolerance = readNumber(value, name);
  return tolerance >= 0 ? tolerance : failArgument(name, '0 or more', value);
}

/** Whether `|a - b| <= atol + rtol * |b|` everywhere, with broadcasting. An infinity is close only to itself. */
export function allclose(a: Operand, b: Operand, options?: CloseOptions): boolean {
  enter('allclose');
  const { rtol = 1e-5, atol = 1e-8, equalNan } = readOptions(options);
  const relative = readTolerance(rtol, 'rtol');
  const absolute = readTolerance(atol, 'atol');
  const nansMatch = readFlag(equalNan, 'equalNan', false);
  const [x, y] = [readOperand(a, 'a'), readOperand(b, 'b')];
  return wasm.areClose(passOperand(x), passOperand(y), relative, absolute, nansMatch) !== 0;
}

// Numbers to and from the core. A digit of an int is ten octal figures, and octal text converts in linear time.
import { DIGIT_BITS, MAX_INT_DIGITS } from '../../assembly/abi/objects.js';
import { describe, fail } from '../runtime/errors.js';
import { heap } from '../runtime/memory.js';
import { passString, stringAt } from '../runtime/strings.js';
import { callbacks, wasm } from '../runtime/wasm.js';

const FIGURES = DIGIT_BITS / 3;
const MAX_BITS = MAX_INT_DIGITS * DIGIT_BITS;

/** An `int`, held until the call ends. */
export function passInt(value: bigint): number {
  if (BigInt.asIntN(64, value) === value) return wasm.intFromI64(value);
  const magnitude = value < 0n ? -value : value;
  if (magnitude >> BigInt(MAX_BITS)) fail('INVALID_ARGUMENT', `the int would pass the limit of ${MAX_BITS} bits`);
  const octal = magnitude.toString(8);
  const count = Math.ceil(octal.length / FIGURES);
  const digits = wasm.argumentSpace(4 * count) >>> 0;
  for (let index = 0; index < count; index++) {
    const end = octal.length - index * FIGURES;
    heap.setUint32(digits + 4 * index, Number.parseInt(octal.substring(end - FIGURES, end), 8), true);
  }
  return wasm.intFromDigits(digits, count, value < 0n);
}

export function digitsAt(int: number): number[] {
  return Array.from({ length: Math.abs(wasm.intSize(int)) }, (_, index) => wasm.intDigit(int, index));
}

export function bigIntAt(int: number): bigint {
  const size = wasm.intSize(int);
  if (Math.abs(size) <= 1) return BigInt(size * wasm.intDigit(int, 0));
  const figures = digitsAt(int).map((digit) => digit.toString(8).padStart(FIGURES, '0'));
  const magnitude = BigInt(`0o${figures.reverse().join('')}`);
  return size < 0 ? -magnitude : magnitude;
}

/** As Python writes a float, less the `.0` of a whole one. */
function formatFloat(value: number): string {
  const magnitude = Math.abs(value);
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'nan' : value < 0 ? '-inf' : 'inf';
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  return magnitude >= 1e-4 && magnitude < 1e16 ? String(value) : value.toExponential().replace(/(e.)(\d)$/, '$10$2');
}

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const NOT_FINITE = /^[+-]?(nan|inf|infinity)$/i;

function parseFloatText(text: string): number {
  if (DECIMAL.test(text)) return Number(text);
  if (!NOT_FINITE.test(text))
    fail('INVALID_ARGUMENT', `${describe(text)} is not a number in decimal, such as '-1.5e3'`);
  if (/nan/i.test(text)) return Number.NaN;
  return text.startsWith('-') ? -Infinity : Infinity;
}

callbacks.formatFloat = (value) => passString(formatFloat(value));
callbacks.parseFloatText = (str) => parseFloatText(stringAt(str).trim());

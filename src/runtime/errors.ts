import type { ErrorCode } from '../../assembly/abi/errors.js';
import { wasm } from './wasm.js';

export type OMErrorCode = keyof typeof ErrorCode;

/** What every failure throws. The call has leaked nothing and changed no argument. */
export class OMError extends Error {
  override readonly name = 'OMError';
  readonly code: OMErrorCode;

  constructor(code: OMErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

let caller = 'omtensor';

/** Each public function starts with this, so that an error raised anywhere below can name it. */
export function enter(name: string): void {
  caller = name;
}

/** Releases the call's temporaries, and throws in the name of the function that was entered last. */
export function fail(code: OMErrorCode, message: string): never {
  wasm.finish();
  throw new OMError(code, `${caller}: ${message}`);
}

/** The name of a value's class, which unlike `instanceof` holds across realms, such as a test runner's sandbox. */
export const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

const MAX_SHOWN = 40;

/** A short account of any value for a message, which calls no method of the value's. */
export function describe(value: unknown, depth = 0): string {
  if (typeof value === 'string')
    return JSON.stringify(value.length > MAX_SHOWN ? `${value.slice(0, MAX_SHOWN)}…` : value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  if (!Array.isArray(value)) return `${tagOf(value)} {…}`;
  if (depth > 1) return '[…]';
  const items = Array.from({ length: Math.min(value.length, MAX_SHOWN) }, (_, at) => describe(value[at], depth + 1));
  return `[${items.join(', ')}${value.length > MAX_SHOWN ? ', …' : ''}]`;
}

/** `expected` completes "`name` must be". */
export function failArgument(name: string, expected: string, value: unknown): never {
  fail('INVALID_ARGUMENT', `${name} must be ${expected}, not ${describe(value)}`);
}

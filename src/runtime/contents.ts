// Reads a tensor's layout and elements for JS, given its address. `Tensor` and the C API both stand on this.

import { passNumbers } from './arguments.js';
import type { TypedArray } from './dtypes.js';
import { DTYPE_BY_CODE, type DTypeInfo, type Scalar } from './dtypes.js';
import { elementAt, passScalar } from './elements.js';
import { describe, fail } from './errors.js';
import { shapeAt, viewAt } from './memory.js';
import { wasm } from './wasm.js';

export type Nested<T> = T | Nested<T>[];

/** V8 ends the process, rather than throwing, when its own heap runs out. */
export const MAX_VALUES = 2 ** 26;

export function dtypeAt(tensor: number): DTypeInfo {
  return DTYPE_BY_CODE[wasm.dtypeOf(tensor)];
}

export function shapeOf(tensor: number): number[] {
  return shapeAt(wasm.shapeOf(tensor));
}

export function stridesOf(tensor: number): number[] {
  return shapeOf(tensor).map((_, axis) => wasm.strideOf(tensor, axis));
}

/** A zero-copy view, which keeps the garbage collector from reclaiming the tensor. */
export function exposedView(tensor: number): TypedArray {
  return viewAt(wasm.exposeDense(tensor), dtypeAt(tensor), wasm.countOf(tensor));
}

export function getElement(tensor: number, index: readonly number[]): Scalar {
  const address = wasm.addressOf(tensor, passNumbers(index));
  const { code, readAs } = dtypeAt(tensor);
  if (code === readAs) return elementAt(address, code);
  const value = elementAt(wasm.readElementAs(tensor, address, readAs), readAs);
  wasm.finish();
  return value;
}

export function setElement(tensor: number, index: readonly number[], value: Scalar): void {
  wasm.writeElement(tensor, wasm.addressOf(tensor, passNumbers(index)), passScalar(value));
}

/** Nested arrays of what `read` makes of each element, which it finds at an address in the dtype's `readAs`. */
export function mapElements<T>(
  tensor: number,
  read: (address: number, code: number) => T,
  limit = MAX_VALUES,
): Nested<T> {
  const shape = shapeOf(tensor);
  let values = 1;
  for (const dim of shape) {
    values *= dim;
    if (values > limit)
      fail(
        'OUT_OF_MEMORY',
        `shape ${describe(shape)} is too large for JS values, at most ${limit}; take a slice or a typed array`,
      );
  }
  const { code, size } = DTYPE_BY_CODE[dtypeAt(tensor).readAs];
  let address = wasm.readAs(tensor, code) - size;
  const build = (axis: number): Nested<T> => {
    const items: Nested<T>[] = new Array(shape[axis]);
    for (let index = 0; index < items.length; index++) {
      if (axis < shape.length - 1) {
        items[index] = build(axis + 1);
      } else {
        address += size;
        items[index] = read(address, code);
      }
    }
    return items;
  };
  const nested = shape.length ? build(0) : read(address + size, code);
  wasm.finish();
  return nested;
}

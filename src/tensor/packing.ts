// Elements narrower than a byte, between the form that other programs give them and ours.
import type { DType } from '../runtime/dtypes.js';

export const isFourBit = (dtype: DType) => dtype === 'int4' || dtype === 'uint4';

/** Two to a byte, low nibble first, after the nibble `first` if there is one. */
export function packNibbles(elements: Uint8Array, first?: number): Uint8Array {
  const start = first === undefined ? 0 : 1;
  const packed = new Uint8Array(Math.ceil((start + elements.length) / 2));
  if (first) packed[0] = first;
  for (let index = 0, place = start; index < elements.length; index++, place++) {
    packed[place >>> 1] |= (elements[index] & 15) << (4 * (place & 1));
  }
  return packed;
}

/** In place, from the end: the packed bytes occupy the first half. */
export function unpackNibbles(bytes: Uint8Array, signed: boolean): void {
  const signBit = signed ? 8 : 0;
  for (let index = bytes.length - 1; index >= 0; index--) {
    const nibble = (bytes[index >>> 1] >> (4 * (index & 1))) & 15;
    bytes[index] = (nibble ^ signBit) - signBit;
  }
}

/** Every format reads any non-zero byte as true, and our kernels count on 1. */
export function normalizeBooleans(bytes: Uint8Array): void {
  for (let index = 0; index < bytes.length; index++) if (bytes[index] > 1) bytes[index] = 1;
}

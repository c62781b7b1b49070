import { box } from 'omtensor/objects';
import { expect } from 'vitest';
import { wasm } from '../../src/runtime/wasm.js';
import { scoped } from '../support/helpers.js';

scoped('the hash is SipHash-1-3 under a random key', () => {
  const hashes = () => [1, 7, 8, 17].map((length) => box('abcdefghijklmnopq'.slice(0, length)).hash());
  // The low halves of what CPython gives for the same bytes with PYTHONHASHSEED=0, which makes its key zero.
  const withZeroKey = [3097171987, 2423321862, 193869290, 2726210764];
  expect(hashes()).not.toEqual(withZeroKey);
  wasm.seedHashes(0n, 0n);
  expect(hashes()).toEqual(withZeroKey);
});

import { fromImage, full, random } from 'omtensor';
import { expect } from 'vitest';
import { wasm } from '../src/runtime/wasm.js';
import { scoped } from './support/helpers.js';

scoped('whichever allocation fails, fromImage leaves out as it was', () => {
  const image = {
    data: random([400, 500, 3], { dtype: 'uint8', high: 256, seed: 1 }).toBytes(),
    width: 500,
    height: 400,
  };
  const out = full([1, 3, 300, 300], -1);
  let failures = 0;
  for (; ; failures++) {
    wasm.failAllocation(failures + 1);
    try {
      fromImage(image, { size: [300, 300], fit: 'letterbox', out });
      break;
    } catch (error) {
      expect(error.code).toBe('OUT_OF_MEMORY');
    } finally {
      wasm.failAllocation(0);
    }
    expect(out.max().item()).toBe(-1);
  }
  expect(failures).toBeGreaterThan(5);
  expect(out.min().item()).toBe(0);
});

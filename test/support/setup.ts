import fc from 'fast-check';
import { leaks, memoryStats } from 'omtensor';
import { afterEach, expect } from 'vitest';
import { wasm } from '../../src/runtime/wasm.js';

fc.configureGlobal({ seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 100) });

afterEach(() => {
  wasm.verifyHeap();
  expect(leaks().slice(0, 5)).toEqual([]);
  expect(memoryStats()).toMatchObject({ liveObjects: 0, liveBytes: 0 });
});

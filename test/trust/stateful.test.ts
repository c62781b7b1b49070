import { expect, test } from 'vitest';
import { wasm } from '../../src/runtime/wasm.js';
import { Draw } from '../support/layouts.js';
import { Model } from './model.js';

const STEPS = Number(process.env.FUZZ_STEPS ?? 40_000);
const EPISODE = 2000;

test('the runtime agrees with its model over random calls', { timeout: 3_600_000 }, () => {
  let errors = 0;
  for (let episode = 0; episode * EPISODE < STEPS; episode++) {
    const model = new Model(new Draw(Number(process.env.SEED ?? 1) * 1_000_003 + episode * 7919));
    for (let step = 0; step < EPISODE; step++) {
      model.step();
      if (step % 100 === 0) wasm.verifyHeap();
    }
    model.clear();
    errors += model.errors;
  }
  // Both outcomes must be common for the run to mean anything.
  expect(errors / STEPS).toBeGreaterThan(0.1);
  expect(errors / STEPS).toBeLessThan(0.6);
  if (process.env.COUNTS) console.log(`${STEPS} steps, ${errors} expected errors`);
});

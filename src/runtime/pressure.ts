// V8 cannot see the bytes that a dropped wrapper keeps alive, so it may never think a collection worthwhile. An
// untouched ArrayBuffer costs no real memory, and makes it think so.
import { wasm } from './wasm.js';

const STEP_BYTES = 64 * 2 ** 20;

/** Only growth past the most that the program has needed counts, so a program that disposes soon pays nothing. */
let threshold = STEP_BYTES;
const ballast: ArrayBuffer[] = [];

export function pressCollector(): void {
  const live = wasm.liveBytes();
  if (live < threshold) return;
  threshold = live + STEP_BYTES;
  ballast.push(new ArrayBuffer(2 * STEP_BYTES));
  if (ballast.length > 4) ballast.length = 0;
}

/** Runs a finalizer's `reclaim`. What it frees was never needed. */
export function collected(reclaim: () => void): void {
  const before = wasm.liveBytes();
  reclaim();
  threshold = Math.max(threshold - (before - wasm.liveBytes()), STEP_BYTES);
  ballast.length = 0;
}

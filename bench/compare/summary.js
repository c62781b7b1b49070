import { geometricMean } from '../common/statistics.js';
import { defaultThreads, oneThread } from './contenders.js';
import { libraries, plainLoop } from './peers/libraries.js';

/** omtensor's speed-up over a time, on one thread and on the default number. Null if any of the three is missing. */
export function speedups(times, nanoseconds) {
  const [one, all] = [times[oneThread.name], times[defaultThreads.name]];
  return one && all && nanoseconds ? { oneThread: nanoseconds / one, defaultThreads: nanoseconds / all } : null;
}

/**
 * The quickest JS library on a row. The plain loop allocates nothing, so it is no like-for-like peer. It counts only
 * where it is what programs use: for an image's pixels, and for an operation that no library has.
 */
export function bestJsPeer(operation, times) {
  const names = libraries.map(({ name }) => name).filter((name) => times[name]);
  if (times[plainLoop.name] && (names.length === 0 || operation === 'fromImage')) names.push(plainLoop.name);
  return names.sort((a, b) => times[a] - times[b])[0];
}

/** Geometric means of one kind of speed-up, over the rows that have it. */
export function meanSpeedups(rows, kind) {
  const measured = rows.map((row) => row[kind]).filter(Boolean);
  if (measured.length === 0) return null;
  const mean = (threads) => geometricMean(measured.map((speedup) => speedup[threads]));
  return { rows: measured.length, oneThread: mean('oneThread'), defaultThreads: mean('defaultThreads') };
}

/** Rows slower than a JS peer on either thread count, or than NumPy on the default one. */
export function lostRows(rows) {
  return rows.flatMap(({ label, bestJsPeer, overJs, overNumpy }) => [
    ...(overJs && Math.min(overJs.oneThread, overJs.defaultThreads) < 1 ? [{ label, to: bestJsPeer, ...overJs }] : []),
    ...(overNumpy?.defaultThreads < 1 ? [{ label, to: 'NumPy', ...overNumpy }] : []),
  ]);
}

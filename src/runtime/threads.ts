// Starts the workers that the core's pool asks for. All else about them happens in assembly/threads.
import { coreCount, spawn } from '#host';
import { MAX_THREADS } from '../../assembly/abi/limits.js';
import { callbacks, compiled, memory, wasm } from './wasm.js';

// Text rather than a file, so that no bundler can lose it. Kernels call no import, so each is a stub.
const WORKER = `({ compiled, memory, index }) => {
  const stubs = new Proxy({}, { get: (_, name) => (name === 'memory' ? memory : () => {}) });
  new WebAssembly.Instance(compiled, new Proxy({}, { get: () => stubs })).exports.serve(index);
}`;

let wanted: number | undefined;
/** The caller's thread included. */
let started = 1;

export function setThreads(threads: number): void {
  wanted = Math.min(threads, MAX_THREADS);
  wasm.limitThreads(wanted);
}

function startWorkers(): void {
  wanted ??= Math.min(coreCount(), MAX_THREADS);
  try {
    for (; started < wanted; started++) spawn(WORKER, { compiled, memory, index: started });
  } catch {
    // The host forbids workers, so the caller does the work alone.
  }
}

callbacks.startWorkers = (isUrgent) => {
  if (isUrgent) startWorkers();
  else Promise.resolve().then(startWorkers);
};

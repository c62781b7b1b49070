// Built-in modules are fetched when needed, since importing them costs milliseconds at start-up.

/** The compiled core. */
export function readBinary(): BufferSource {
  return process.getBuiltinModule('node:fs').readFileSync(new URL('../../build/omtensor.wasm', import.meta.url));
}

export function coreCount(): number {
  return process.getBuiltinModule('node:os').availableParallelism();
}

/** Calls the function in `source` with `data` on a new thread, which never keeps the process alive. */
export function spawn(source: string, data: unknown): void {
  const { Worker } = process.getBuiltinModule('node:worker_threads');
  const script = `(${source})(require('node:worker_threads').workerData)`;
  // The program's own flags, such as --import or --input-type, do not apply to this script.
  const worker = new Worker(script, {
    eval: true,
    workerData: data,
    execArgv: [],
    env: {},
    stdout: true,
    stderr: true,
  });
  // The caller does whatever work a worker does not.
  worker.on('error', () => {});
  worker.unref();
}

export function print(text: string): void {
  process.stdout.write(text);
}

/** Below this, calling into Node costs more than it saves. */
const BULK_BYTES = 1024;

// V8 copies shared memory a word at a time, or a byte at a time if the addresses differ modulo 8. Filling a Buffer
// from an array is a plain memcpy, and 2 to 15 times as fast.

/** Copies `source` to the start of `target`, which it does not overlap. */
export function copyBytes(target: Uint8Array, source: Uint8Array): void {
  if (source.length < BULK_BYTES) target.set(source);
  else Buffer.prototype.fill.call(target, source, 0, source.length);
}

/** A copy in an ArrayBuffer of its own. */
export function copyOfBytes(source: Uint8Array): ArrayBuffer {
  return (source.length < BULK_BYTES ? source.slice() : Buffer.alloc(source.length, source)).buffer as ArrayBuffer;
}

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

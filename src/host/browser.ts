const response = await fetch(new URL('../../build/omtensor.wasm', import.meta.url));
if (!response.ok) throw new Error(`omtensor could not load ${response.url}: HTTP ${response.status}`);
const binary = await response.arrayBuffer();

/** The compiled core. */
export function readBinary(): BufferSource {
  return binary;
}

/** Memory can be shared with a worker only under cross-origin isolation. */
export function coreCount(): number {
  return globalThis.crossOriginIsolated ? navigator.hardwareConcurrency : 1;
}

/** Calls the function in `source` with `data` on a new thread. */
export function spawn(source: string, data: unknown): void {
  if (!globalThis.crossOriginIsolated) return;
  const script = new Blob([`onmessage = (event) => (${source})(event.data)`], { type: 'text/javascript' });
  const worker = new Worker(URL.createObjectURL(script));
  // The caller does whatever work a worker does not.
  worker.onerror = (event) => event.preventDefault();
  worker.postMessage(data);
}

export function print(text: string): void {
  console.log(text);
}

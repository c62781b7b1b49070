import { keep } from './omtensor.js';

const PAGE = 65536;
const section = (id, ...bytes) => [id, bytes.length, ...bytes];
const name = (text) => [text.length, ...Buffer.from(text)];
const I32 = 0x7f;
const LOCAL_GET = 0x20;

// (module (import "env" "memory" (memory 0))
//   (func (export "copy") (param i32 i32 i32) (memory.copy (local.get 0) (local.get 1) (local.get 2))))
const module = new WebAssembly.Module(
  Uint8Array.from([
    ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    ...section(1, 1, 0x60, 3, I32, I32, I32, 0),
    ...section(2, 1, ...name('env'), ...name('memory'), 2, 0, 0),
    ...section(3, 1, 0),
    ...section(7, 1, ...name('copy'), 0, 0),
    ...section(10, 1, 12, 0, LOCAL_GET, 0, LOCAL_GET, 1, LOCAL_GET, 2, 0xfc, 10, 0, 0, 0x0b),
  ]),
);

const memory = new WebAssembly.Memory({ initial: 0 });
const { copy } = new WebAssembly.Instance(module, { env: { memory } }).exports;

/** The job of a bare `memory.copy` that reads and writes this many bytes in all. */
export function memoryCopy(bytes) {
  const length = Math.ceil(bytes / 2);
  const target = Math.ceil(length / PAGE) * PAGE;
  memory.grow(Math.max(0, (2 * target - memory.buffer.byteLength) / PAGE));
  // Pages never written all share one physical page, and would be read from cache.
  new Uint8Array(memory.buffer, 0, length).fill(1);
  return { run: () => copy(target, 0, length), release: keep };
}

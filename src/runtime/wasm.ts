import { instantiateSync } from '@assemblyscript/loader';
import { readBinary } from '#host';
import { STATIC_PAGES } from '../../assembly/abi/limits.js';
import type { Exports } from '../../build/exports.js';

/** What the core calls. The module that knows each answer puts it here. */
export const callbacks = {
  raise(_code: number, _template: number, _details: number[]): void {},
  memoryGrew(): void {},
  startWorkers(_isUrgent: number): void {},
  allocated(_object: number): void {},
  readPixels: (space: number, _offset: number, _bytes: number): number => space,
  report(_object: number, _typeName: number, _bytes: number, _isTensor: number): void {},
  formatFloat: (_value: number): number => 0,
  parseFloatText: (_str: number): number => 0,
  dtypeName: (_code: number): number => 0,
};

/** Shared, so that growth never detaches a view and workers can run kernels on it. */
export const memory = new WebAssembly.Memory({ initial: STATIC_PAGES, maximum: 65536, shared: true });

const { module, instance } = instantiateSync(readBinary(), {
  env: { memory },
  host: {
    raise: (code: number, template: number, ...details: number[]) => callbacks.raise(code, template, details),
    memoryGrew: () => callbacks.memoryGrew(),
    startWorkers: (isUrgent: number) => callbacks.startWorkers(isUrgent),
    allocated: (object: number) => callbacks.allocated(object),
    formatFloat: (value: number) => callbacks.formatFloat(value),
    parseFloatText: (str: number) => callbacks.parseFloatText(str),
    dtypeName: (code: number) => callbacks.dtypeName(code),
    readPixels: (space: number, offset: number, bytes: number) => callbacks.readPixels(space, offset, bytes),
  },
  census: { report: (...details: [number, number, number, number]) => callbacks.report(...details) },
});

export const compiled: WebAssembly.Module = module;

/**
 * The core's exports, without the loader's wrappers. Addresses come out signed: pass them back as they are, and apply
 * `>>> 0` before using one as an offset.
 *
 * No user code, such as a getter, may run between taking an object's address and the end of the call that uses it.
 * So read every argument into plain values first.
 */
export const wasm = instance.exports as unknown as Exports;
wasm.start();

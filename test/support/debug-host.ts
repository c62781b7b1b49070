import { readFileSync } from 'node:fs';

export * from '../../src/host/node.js';
export const readBinary = () => readFileSync(new URL('../../build/omtensor.debug.wasm', import.meta.url));

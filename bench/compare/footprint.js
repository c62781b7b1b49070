import { statSync } from 'node:fs';
import { om } from '../common/omtensor.js';
import { inFreshProcess } from '../common/process.js';
import { median } from '../common/statistics.js';

const PROCESSES = 15;
const TENSORS = 10_000;

function importToFirstTensor() {
  const script = new URL('first-tensor.js', import.meta.url);
  return median(Array.from({ length: PROCESSES }, () => inFreshProcess(script))) / 1e6;
}

function bytesBeyondData() {
  const before = om.memoryStats().liveBytes;
  return om.scope(() => {
    const tensors = Array.from({ length: TENSORS }, () => om.empty([1, 3, 4, 4]));
    return (om.memoryStats().liveBytes - before) / TENSORS - tensors[0].nbytes;
  });
}

/** What omtensor costs before it does any work. */
export const FOOTPRINTS = [
  { label: `import to first tensor, median of ${PROCESSES} processes`, unit: 'ms', measure: importToFirstTensor },
  { label: 'heap per rank-4 tensor, beyond its data', unit: 'bytes', measure: bytesBeyondData },
  {
    label: 'size of omtensor.wasm',
    unit: 'KB',
    measure: () => statSync(new URL('../../build/omtensor.wasm', import.meta.url)).size / 1000,
  },
];

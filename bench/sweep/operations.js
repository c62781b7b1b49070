import { keep, om } from '../common/omtensor.js';
import { C_GROUPS } from './c-operations.js';
import { Case } from './cases.js';
import { EXCHANGE_GROUPS } from './exchange-operations.js';
import { TENSOR_GROUPS } from './tensor-operations.js';

export const OPERATIONS = [...TENSOR_GROUPS, ...C_GROUPS, ...EXCHANGE_GROUPS].flatMap(({ rows, ...limits }) =>
  Object.entries(rows).map(([name, setUp]) => ({ name, setUp, ...limits })),
);

/** The package's functions and `Tensor`'s members that no row names. */
export function unswept() {
  const swept = new Set(OPERATIONS.flatMap(({ name }) => name.split(' ')));
  const names = Object.keys(om).filter((name) => /^[a-z]/.test(name));
  for (let type = om.Tensor.prototype; type !== Object.prototype; type = Object.getPrototypeOf(type)) {
    names.push(...Object.getOwnPropertyNames(type));
  }
  return names.filter((name) => name !== 'constructor' && !swept.has(name));
}

const isTensor = (value) => value instanceof om.Tensor;

/** How to release a result like this one, and the bytes that it holds. */
function describeResult(result) {
  if (isTensor(result)) return { release: (tensor) => tensor.dispose(), bytes: result.nbytes };
  if (ArrayBuffer.isView(result)) return { release: keep, bytes: result.byteLength };
  const parts = result instanceof Object ? Object.values(result).filter(isTensor) : [];
  if (parts.length === 0) return { release: keep, bytes: 0 };
  const release = (tensors) => Object.values(tensors).forEach((tensor) => void tensor.dispose());
  return { release, bytes: parts.reduce((sum, tensor) => sum + tensor.nbytes, 0) };
}

/**
 * Sets an operation up, calls it once, and gives what `use` makes of `{job, bytes, firstCall}`: the job to time, the
 * bytes of its operands and results, and the nanoseconds that call took.
 */
export async function withJob(operation, matrices, variant, use) {
  const given = new Case(matrices, variant);
  try {
    const run = await operation.setUp(given);
    const start = performance.now();
    const result = run();
    const firstCall = (performance.now() - start) * 1e6;
    const { release, bytes } = describeResult(result);
    release(result);
    return use({ job: { run, release }, bytes: given.bytes + bytes, firstCall });
  } finally {
    given.dispose();
  }
}

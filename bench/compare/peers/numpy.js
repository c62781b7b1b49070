import { spawn, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

/** Starts native NumPy, which exchanges arrays through `folder`. Gives null, after a line saying so, where it is absent. */
export async function startNumpy(folder) {
  const python = process.env.PYTHON || 'python3';
  // These two pin OpenBLAS to other kernels than the best for this processor.
  const { OPENBLAS_CORETYPE: _core, OPENBLAS_L2_SIZE: _cache, ...env } = process.env;
  if (spawnSync(python, ['-c', 'import numpy'], { env }).status !== 0) {
    console.error(`Skipping NumPy: "${python}" cannot import it. Set PYTHON to an interpreter that can.`);
    return null;
  }
  const script = fileURLToPath(new URL('numpy_server.py', import.meta.url));
  const child = spawn(python, [script], { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

  async function receive() {
    const { value, done } = await lines.next();
    if (done) throw new Error('Python ended early');
    return JSON.parse(value);
  }

  async function ask(request) {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    const { value, error } = await receive();
    if (error) throw new Error(error);
    return value;
  }

  const { version, operations } = await receive();
  return {
    name: 'NumPy',
    version,
    async enter({ operation: { name: operation } }, prepared) {
      if (!operations.includes(operation)) return null;
      const inputs = prepared.inputs.map(({ values, shape, dtype }, i) => {
        const path = join(folder, `input${i}`);
        writeFileSync(path, values);
        return { path, shape, dtype };
      });
      const output = join(folder, 'output');
      await ask({ call: 'load', operation, inputs, output });
      prepared.check('NumPy', new Float64Array(new Uint8Array(readFileSync(output)).buffer));
      return { time: (milliseconds) => ask({ call: 'time', operation, milliseconds }) };
    },
    stop: () => child.stdin.end(),
  };
}

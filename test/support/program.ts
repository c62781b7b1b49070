import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Runs an ES module in a process of its own, with the built package as `om`, and parses the JSON that it prints. */
export async function runProgram(source, flags = []) {
  const program = `import * as om from 'omtensor';\n${source}`;
  const args = [...flags, '--input-type=module', '--eval', program];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: ROOT, timeout: 600_000 });
  return JSON.parse(stdout);
}

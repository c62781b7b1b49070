import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

/** Runs a script in a fresh Node process and parses the JSON that it prints. */
export function inFreshProcess(url, ...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [fileURLToPath(url), ...args], { encoding: 'utf8' });
  if (status !== 0) throw new Error(stderr.match(/^\w*Error.*/m)?.[0] ?? `the process ended with status ${status}`);
  return JSON.parse(stdout);
}

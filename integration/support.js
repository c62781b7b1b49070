import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';

export const HERE = fileURLToPath(new URL('.', import.meta.url));
export const CHECKOUT = join(HERE, '..');
export const { version: VERSION } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
export const TARBALL = join(HERE, `omtensor-${VERSION}.tgz`);

// npm hands this folder's .npmrc down to the commands that it runs, and the package is built by a script.
const env = { ...process.env, npm_config_ignore_scripts: 'false' };

/** Gives what the command printed, and throws with it if the command fails. */
export function sh(cwd, command, ...args) {
  try {
    return execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
  } catch (error) {
    error.message += error.stdout ?? '';
    throw error;
  }
}

/** The TypeScript samples in docs/onnxruntime.md that import `module`. */
export function samplesImporting(module) {
  const page = readFileSync(join(CHECKOUT, 'docs/onnxruntime.md'), 'utf8');
  const samples = Array.from(page.matchAll(/^```ts\n(.*?)^```/gms), ([, sample]) => sample);
  return samples.filter((sample) => sample.includes(`from '${module}'`));
}

export const toJavaScript = (source) => ts.transpile(source, { target: ts.ScriptTarget.ES2022 });

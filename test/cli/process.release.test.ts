// The built command, as a shell runs it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, truncateSync, watch } from 'node:fs';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { npyOf, useFolder } from '../io/helpers.js';

const folder = useFolder();
const cli = fileURLToPath(new URL(`../../${manifest.bin.omtensor}`, import.meta.url));
const start = (...args) => spawn(process.execPath, [cli, ...args], { cwd: folder.root });

async function run(...args) {
  const child = start(...args);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { stdout, stderr, status };
}

function writePair() {
  folder.write('a.npy', npyOf('|u1', '(1,)', [1]));
  folder.write('b.npy', npyOf('|u1', '(1,)', [2]));
}

test('--version and --help', async () => {
  expect(await run('--version')).toEqual({ stdout: `${manifest.version}\n`, stderr: '', status: 0 });
  expect((await run('--help')).stdout).toMatch(/inspect.*convert.*diff.*bench/s);
});

test('diff exits with 0 or 1', async () => {
  writePair();
  expect(await run('diff', 'a.npy', 'a.npy')).toMatchObject({ stderr: '', status: 0 });
  expect(await run('diff', 'a.npy', 'b.npy')).toMatchObject({
    stdout: expect.stringContaining('1 of 1 differ'),
    status: 1,
  });
});

test.each([
  [['diff', 'a.npy', '\x1b[2J\nnone.npy'], /ENOENT/],
  [['inspect', 'page.npz'], /file "page.npz": the file is an HTML page/],
  [['inspect', 'a.npy', '--colour'], /Unknown option '--colour'/],
  [['convert', 'a.npy'], /expected 2 files, not 1/],
  [['frobnicate'], /no command "frobnicate"/],
])('%j fails with 2 and one line', async (args, message) => {
  writePair();
  folder.write('page.npz', '<html></html>');
  const { stdout, stderr, status } = await run(...args);
  expect([stdout, status]).toEqual(['', 2]);
  expect(stderr).toMatch(/^omtensor: [ -~]+\n$/);
  expect(stderr).toMatch(message);
});

test('a closed standard output is no error, and keeps the status', async () => {
  writePair();
  const child = start('diff', 'a.npy', 'b.npy');
  child.stdout.destroy();
  expect(await Promise.all([text(child.stderr), once(child, 'close')])).toEqual(['', [1, null]]);
});

test.skipIf(process.platform === 'win32').each([
  ['SIGKILL', 3],
  ['SIGINT', 2],
])('%s in the middle of a save leaves the old file whole', async (signal, filesLeft) => {
  const header = npyOf('|u1', '(4000000000,)');
  truncateSync(folder.write('sparse.npy', header), header.length + 4e9);
  const target = folder.write('out.npz', 'old');
  const watcher = watch(folder.root);
  const child = start('convert', 'sparse.npy', 'out.npz', '--compress');
  await once(watcher, 'change');
  watcher.close();
  child.kill(signal);
  await once(child, 'close');
  expect([readFileSync(target, 'utf8'), readdirSync(folder.root).length]).toEqual(['old', filesLeft]);
});

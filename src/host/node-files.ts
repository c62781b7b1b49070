// What omtensor/io needs of its host: the file system, and native zlib. browser-files.ts has the same exports.
import { randomBytes } from 'node:crypto';
import { constants, rmSync, type Stats } from 'node:fs';
import { access, type FileHandle, open, readlink, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname, isAbsolute, join, sep } from 'node:path';
import { inflateRawSync, constants as zlib } from 'node:zlib';
import { OMError } from '../runtime/errors.js';

export { fileURLToPath as pathOfUrl } from 'node:url';
export { crc32 } from 'node:zlib';

/** One call moves at most this much. Node refuses 2 GiB, and short calls keep the thread pool free for others. */
const CALL_BYTES = 2 ** 24;
/** Filling fresh memory is mostly page faults, which cores take in parallel. Node's pool has four threads. */
const PARALLEL_READS = 3;

/** Inflates a whole raw deflate stream. One that goes past `limit` throws ERR_BUFFER_TOO_LARGE. */
export function inflateAtMost(deflated: Uint8Array, limit: number): Uint8Array {
  return inflateRawSync(deflated, { maxOutputLength: limit, chunkSize: Math.max(limit, zlib.Z_MIN_CHUNK) });
}

export interface OpenFile {
  readonly size: number;
  /** Fills `target` from `position`, as far as the file goes, and gives the count. */
  read(target: Uint8Array, position: number): Promise<number>;
  close(): Promise<void>;
}

export async function openFile(path: string): Promise<OpenFile> {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const handle = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const stats = await handle.stat();
    // A directory is left to fail with Node's own error.
    if (stats.isDirectory()) await handle.readFile();
    checkRegular(stats);
    return {
      size: stats.size,
      read: (target, position) => read(handle, target, position),
      close: () => handle.close(),
    };
  } catch (error) {
    await handle.close();
    throw error;
  }
}

async function read(handle: FileHandle, target: Uint8Array, position: number): Promise<number> {
  let claimed = 0;
  let total = 0;
  async function readParts(): Promise<void> {
    while (claimed < target.length) {
      let at = claimed;
      const end = Math.min(at + CALL_BYTES, target.length);
      claimed = end;
      while (at < end) {
        const { bytesRead } = await handle.read(target.subarray(at, end), 0, end - at, position + at);
        if (bytesRead === 0) return;
        at += bytesRead;
        total += bytesRead;
      }
    }
  }
  // Every read must have ended before a failure lets the caller free `target`.
  for (const outcome of await Promise.allSettled(Array.from({ length: PARALLEL_READS }, readParts))) {
    if (outcome.status === 'rejected') throw outcome.reason;
  }
  return total;
}

/**
 * Replaces the file at `path`, or at the end of its symbolic links, with what `produce` appends. The bytes go to a
 * temporary file beside it, which takes its name only once they are all on disk.
 */
export async function replaceFile(
  path: string,
  produce: (append: (bytes: Uint8Array) => Promise<void>) => Promise<void>,
): Promise<void> {
  const old = await unlessFailing(stat(path), 'ENOENT');
  if (old) {
    // A rename would replace even a read-only file; a directory is left to fail with Node's own error.
    await (old.isDirectory() ? open(path, 'r+').then((handle) => handle.close()) : access(path, constants.W_OK));
    checkRegular(old);
  }
  const target = await followLinks(path);
  const temporary = join(await realpath(dirname(target)), `.omtensor-${randomBytes(8).toString('hex')}.tmp`);
  if (temporaries.add(temporary).size === 1) process.on('exit', removeTemporaries);
  try {
    const handle = await open(temporary, 'wx', old ? 0o600 : 0o666);
    try {
      await produce((bytes) => append(handle, bytes));
      if (old) await copyPermissions(handle, old);
      await handle.sync();
    } finally {
      await handle.close();
    }
    await rename(temporary, target);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  } finally {
    temporaries.delete(temporary);
    if (temporaries.size === 0) process.off('exit', removeTemporaries);
  }
}

/** The temporary files of saves under way, which `process.exit` would otherwise leave behind. */
const temporaries = new Set<string>();

function removeTemporaries(): void {
  for (const temporary of temporaries) rmSync(temporary, { force: true });
}

async function append(handle: FileHandle, bytes: Uint8Array): Promise<void> {
  for (let at = 0; at < bytes.length; ) at += (await handle.write(bytes.subarray(at, at + CALL_BYTES))).bytesWritten;
}

/** Unlike `realpath`, this follows a link whose target does not exist yet. `stat` has already refused a loop. */
async function followLinks(path: string): Promise<string> {
  const link = await unlessFailing(readlink(path), 'ENOENT', 'EINVAL');
  if (link === undefined) return path;
  // Not `join`, which would fold ".." away before the system has resolved what precedes it.
  return followLinks(isAbsolute(link) ? link : dirname(path) + sep + link);
}

/** Only root may give a file away, only a member may give it to a group, and some file systems have no modes. */
async function copyPermissions(handle: FileHandle, { uid, gid, mode }: Stats): Promise<void> {
  const refusals = ['EPERM', 'EINVAL', 'ENOTSUP', 'ENOSYS'];
  await unlessFailing(handle.chown(-1, gid), ...refusals);
  await unlessFailing(handle.chown(uid, -1), ...refusals);
  await unlessFailing(handle.chmod(mode & 0o777), ...refusals);
}

function checkRegular(stats: Stats): void {
  if (!stats.isFile()) {
    throw new OMError('INVALID_ARGUMENT', 'it is a pipe or a device, not a file; decode or encode its bytes instead');
  }
}

async function unlessFailing<Result>(call: Promise<Result>, ...codes: string[]): Promise<Result | undefined> {
  try {
    return await call;
  } catch (error) {
    if (codes.includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

// What omtensor/io needs of its host, where there is no file system. node-files.ts has the same exports.
import CRC32 from 'crc-32';
import { OMError } from '../runtime/errors.js';

export function crc32(bytes: Uint8Array, previous: number): number {
  return CRC32.buf(bytes, previous) >>> 0;
}

function noFileSystem(): never {
  throw new OMError('INVALID_ARGUMENT', 'paths work only in Node; use decodeTensors or encodeTensors with bytes');
}

export { noFileSystem as openFile, noFileSystem as pathOfUrl, noFileSystem as replaceFile };

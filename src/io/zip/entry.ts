import { crc32 } from '#files';
import { type ByteSource, type ByteStream, viewOf } from '../bytes/source.js';
import { badFile } from '../errors.js';
import type { Steps } from '../steps.js';
import { decodeUtf8 } from '../text.js';
import { checkFits, LOCAL_HEADER_BYTES, type ZipEntry } from './directory.js';
import { Inflater } from './inflater.js';

export const STORED = 0;
export const DEFLATED = 8;
const LOCAL_HEADER_SIGNATURE = 0x04034b50;
/** Deflate's best: a match of 258 bytes in two bits. */
const MAX_EXPANSION = 1032;
/** An entry that is both this large and this compressed is checked before memory is allocated for it. */
const SUSPECT = { bytes: 2 ** 26, expansion: 32 };
const CHECKED_BYTES = 2 ** 22;

/** One entry's contents. */
export class ZipFile {
  readonly size: number;
  #dataStart: number | undefined;

  constructor(
    private readonly source: ByteSource,
    private readonly entry: ZipEntry,
  ) {
    this.size = entry.size;
  }

  /** The length and the checksum are verified as the last byte is read. */
  *open(): Steps<ByteStream> {
    checkMethod(this.entry);
    this.#dataStart ??= yield* findData(this.source, this.entry);
    return new CheckedStream(this.source.streamFrom(this.#dataStart), this.entry);
  }

  /** Reads through an entry that claims to expand enormously, so that a false claim costs no memory. */
  *verify(): Steps {
    if (this.size < SUSPECT.bytes || this.size < this.entry.compressedSize * SUSPECT.expansion) return;
    const stream = yield* this.open();
    const scratch = new Uint8Array(CHECKED_BYTES);
    for (let left = this.size; left > 0; left -= scratch.length) yield* stream.read(scratch.subarray(0, left));
  }
}

class CheckedStream implements ByteStream {
  readonly #contents: ByteStream;
  #position = 0;
  #crc = 0;

  constructor(
    raw: ByteStream,
    private readonly entry: ZipEntry,
  ) {
    this.#contents = entry.method === DEFLATED ? new Inflater(raw, entry) : raw;
  }

  *read(target: Uint8Array): Steps {
    const { size, crc } = this.entry;
    this.#position += target.length;
    if (this.#position > size) throw badFile(`the entry is truncated: it has only ${size} bytes`);
    for (let at = 0; at < target.length; at += CHECKED_BYTES) {
      const part = target.length > CHECKED_BYTES ? target.subarray(at, at + CHECKED_BYTES) : target;
      yield* this.#contents.read(part);
      this.#crc = crc32(part, this.#crc);
    }
    if (this.#position < size) return;
    if (this.#contents instanceof Inflater) yield* this.#contents.finish();
    if (this.#crc !== crc) throw badFile('the checksum (CRC-32) does not match: the archive is damaged');
  }
}

function checkMethod({ encrypted, method, size, compressedSize }: ZipEntry): void {
  if (encrypted) throw badFile('the entry is encrypted');
  if (method !== STORED && method !== DEFLATED) {
    throw badFile(`the entry uses zip compression method ${method}; only stored and deflated entries can be read`);
  }
  if (method === STORED ? size !== compressedSize : size > compressedSize * MAX_EXPANSION) {
    throw badFile(`the entry claims ${size} bytes, which its ${compressedSize} bytes in the archive cannot expand to`);
  }
}

/** Sizes come from the directory alone: a streamed entry's local header has none. */
function* findData(source: ByteSource, entry: ZipEntry): Steps<number> {
  const header = viewOf(yield* source.read(entry.start, LOCAL_HEADER_BYTES));
  if (header.getUint32(0, true) !== LOCAL_HEADER_SIGNATURE) throw badFile('the entry has no local zip header');
  const nameStart = entry.start + LOCAL_HEADER_BYTES;
  const name = yield* source.read(nameStart, header.getUint16(26, true));
  if (decodeUtf8(name, 'its local name') !== entry.name) throw badFile('the entry has two different names');
  const dataStart = nameStart + name.length + header.getUint16(28, true);
  checkFits(entry, dataStart);
  return dataStart;
}

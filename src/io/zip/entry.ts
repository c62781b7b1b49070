import { Inflate } from 'fflate';
import { crc32 } from '#files';
import { type ByteSource, type ByteStream, take, viewOf } from '../bytes/source.js';
import { badFile } from '../errors.js';
import type { Steps } from '../steps.js';
import { decodeUtf8 } from '../text.js';
import { checkFits, LOCAL_HEADER_BYTES, type ZipEntry } from './directory.js';

export const STORED = 0;
export const DEFLATED = 8;
const LOCAL_HEADER_SIGNATURE = 0x04034b50;
/** Deflate's best: a match of 258 bytes in two bits. */
const MAX_EXPANSION = 1032;
/** Compressed bytes inflated at a time. The lower bound serves headers; the upper keeps the output within 33 MB. */
const FEED_BYTES = { least: 2 ** 9, most: 2 ** 15 };
/** Twice the longest stored block: input that gives no output for this long is not part of the stream. */
const MAX_IDLE_BYTES = 2 ** 17;
/** An entry that is both this large and this compressed is checked before memory is allocated for it. */
const SUSPECT = { bytes: 2 ** 26, expansion: 32 };
const CHECKED_BYTES = 2 ** 22;

/** An entry's contents. Its length and checksum are verified as the last byte is read. */
export function* openEntry(source: ByteSource, entry: ZipEntry): Steps<ByteStream> {
  checkMethod(entry);
  const raw = source.streamFrom(yield* findData(source, entry));
  const inflater = entry.method === DEFLATED ? new Inflater(raw, entry) : undefined;
  let remaining = entry.size;
  let crc = 0;
  return {
    *read(target) {
      if (target.length > remaining) throw badFile(`the entry is truncated: it has only ${entry.size} bytes`);
      for (let at = 0; at < target.length; at += CHECKED_BYTES) {
        const part = target.subarray(at, at + CHECKED_BYTES);
        yield* (inflater ?? raw).read(part);
        crc = crc32(part, crc);
      }
      remaining -= target.length;
      if (remaining > 0) return;
      if (inflater) yield* inflater.finish();
      if (crc !== entry.crc) throw badFile('the checksum (CRC-32) does not match: the archive is damaged');
    },
  };
}

/** Reads through an entry that claims to expand enormously, so that a false claim costs no memory. */
export function* verifyIfSuspect(source: ByteSource, entry: ZipEntry): Steps {
  if (entry.size < SUSPECT.bytes || entry.size < entry.compressedSize * SUSPECT.expansion) return;
  const stream = yield* openEntry(source, entry);
  const scratch = new Uint8Array(CHECKED_BYTES);
  for (let left = entry.size; left > 0; left -= scratch.length) yield* stream.read(scratch.subarray(0, left));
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

/** Inflates only as far as it is read, and never past the size that the directory declares. */
class Inflater implements ByteStream {
  #output: Uint8Array = new Uint8Array(0);
  #consumed = 0;
  #produced = 0;
  #idle = 0;
  readonly #inflate = new Inflate((chunk) => {
    this.#output = chunk;
  });

  constructor(
    private readonly compressed: ByteStream,
    private readonly entry: ZipEntry,
  ) {}

  *read(target: Uint8Array): Steps {
    for (let filled = 0; filled < target.length; ) {
      if (this.#output.length === 0) yield* this.#feed(target.length - filled);
      const part = this.#output.subarray(0, target.length - filled);
      target.set(part, filled);
      filled += part.length;
      this.#output = this.#output.subarray(part.length);
    }
  }

  /** Checks that the stream ends where the declared bytes do. */
  *finish(): Steps {
    while (this.#consumed < this.entry.compressedSize) yield* this.#feed(0);
  }

  *#feed(wanted: number): Steps {
    const { size, compressedSize } = this.entry;
    const left = compressedSize - this.#consumed;
    if (left === 0) throw badFile(`the entry expands to ${this.#produced} bytes, not the ${size} that it declares`);
    const input = yield* take(this.compressed, Math.min(left, FEED_BYTES.most, Math.max(wanted, FEED_BYTES.least)));
    this.#consumed += input.length;
    try {
      this.#inflate.push(input, input.length === left);
    } catch (error) {
      throw badFile(`the compressed data is damaged: ${(error as Error).message}`);
    }
    this.#produced += this.#output.length;
    this.#idle = this.#output.length > 0 ? 0 : this.#idle + input.length;
    if (this.#produced > size) throw badFile(`the entry expands to more than the ${size} bytes that it declares`);
    if (this.#idle > MAX_IDLE_BYTES) throw badFile('the compressed data is damaged: it goes on without any output');
  }
}

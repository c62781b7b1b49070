import { Inflate } from 'fflate';
import { inflateAtMost } from '#files';
import { type ByteStream, take } from '../bytes/source.js';
import { badFile } from '../errors.js';
import type { Steps } from '../steps.js';
import type { ZipEntry } from './directory.js';

/** Compressed bytes inflated at a time. The lower bound serves headers; the upper keeps the output within 33 MB. */
const FEED_BYTES = { least: 2 ** 9, most: 2 ** 15 };
/** Twice the longest stored block: input that gives no output for this long is not part of the stream. */
const MAX_IDLE_BYTES = 2 ** 17;

const tooLong = (size: number) => badFile(`the entry expands to more than the ${size} bytes that it declares`);

/** Inflates at once, or only as far as it is read; and never far past the size that the directory declares. */
export class Inflater implements ByteStream {
  #output: Uint8Array = new Uint8Array(0);
  #consumed = 0;
  #produced = 0;
  #idle = 0;
  #stream: Inflate | undefined;

  constructor(
    private readonly compressed: ByteStream,
    private readonly entry: ZipEntry,
    private readonly atOnce: boolean,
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
    const length = this.atOnce ? left : Math.min(left, FEED_BYTES.most, Math.max(wanted, FEED_BYTES.least));
    const input = yield* take(this.compressed, length);
    this.#consumed += length;
    try {
      // The spare byte shows an entry that expands too far.
      if (this.atOnce) this.#output = inflateAtMost(input, size + 1);
      else this.#push(input, length === left);
    } catch (error) {
      const overflowed = (error as { code?: unknown }).code === 'ERR_BUFFER_TOO_LARGE';
      throw overflowed ? tooLong(size) : badFile(`the compressed data is damaged: ${(error as Error).message}`);
    }
    this.#produced += this.#output.length;
    this.#idle = this.#output.length > 0 ? 0 : this.#idle + input.length;
    if (this.#produced > size) throw tooLong(size);
    if (this.#idle > MAX_IDLE_BYTES) throw badFile('the compressed data is damaged: it goes on without any output');
  }

  #push(input: Uint8Array, isLast: boolean): void {
    this.#stream ??= new Inflate((chunk) => {
      this.#output = chunk;
    });
    this.#stream.push(input, isLast);
  }
}

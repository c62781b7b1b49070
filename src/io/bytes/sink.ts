import { copyBytes } from '#host';
import { OMError } from '../../runtime/errors.js';
import { type Steps, wait } from '../steps.js';

/** Writes smaller than this share one write to the file. */
const BUFFER_BYTES = 2 ** 18;

/** Where a file's bytes go, in order. */
export interface ByteSink {
  /** `bytes` may be reused or freed once the steps have ended. */
  write(bytes: Uint8Array): Steps;
  /** A hint that `count` more bytes will come. */
  reserve?(count: number): void;
}

/** Collects a file in memory. */
export class MemorySink implements ByteSink {
  #bytes = new Uint8Array(0);
  #length = 0;

  reserve(count: number): void {
    const needed = this.#length + count;
    if (needed <= this.#bytes.length) return;
    // Doubling keeps many small writes linear, but past a gigabyte it could ask for more than an array may hold.
    const grown = allocate(Math.max(needed, this.#length + Math.min(this.#length, 2 ** 30)));
    grown.set(this.#bytes.subarray(0, this.#length));
    this.#bytes = grown;
  }

  // biome-ignore lint/correctness/useYield: memory never makes the writer wait
  *write(bytes: Uint8Array): Steps {
    this.reserve(bytes.length);
    copyBytes(this.#bytes.subarray(this.#length), bytes);
    this.#length += bytes.length;
  }

  /** The file, in a buffer of exactly its size. */
  finish(): Uint8Array<ArrayBuffer> {
    return this.#length === this.#bytes.length ? this.#bytes : this.#bytes.slice(0, this.#length);
  }
}

function allocate(length: number): Uint8Array<ArrayBuffer> {
  try {
    return new Uint8Array(length);
  } catch {
    throw new OMError('OUT_OF_MEMORY', `an array of ${length} bytes cannot be allocated; save to a path instead`);
  }
}

/** Appends to a file. A large write goes straight from the caller's memory. */
export class FileSink implements ByteSink {
  readonly #buffer = new Uint8Array(BUFFER_BYTES);
  #length = 0;

  constructor(private readonly append: (bytes: Uint8Array) => Promise<void>) {}

  *write(bytes: Uint8Array): Steps {
    if (this.#length + bytes.length > BUFFER_BYTES) yield* this.flush();
    if (bytes.length > BUFFER_BYTES) return yield* wait(this.append(bytes));
    copyBytes(this.#buffer.subarray(this.#length), bytes);
    this.#length += bytes.length;
  }

  *flush(): Steps {
    if (this.#length > 0) yield* wait(this.append(this.#buffer.subarray(0, this.#length)));
    this.#length = 0;
  }
}

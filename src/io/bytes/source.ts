import { copyBytes } from '#host';
import { badFile } from '../errors.js';
import { type Steps, wait } from '../steps.js';

/** Reads smaller than this share one read of the file. */
const READ_AHEAD_BYTES = 2 ** 17;

/** Bytes that come in order. */
export interface ByteStream {
  /** Fills `target` with the next bytes. */
  read(target: Uint8Array): Steps;
}

/** A file's bytes, in any order. One window of them is in memory: for `ofBytes`, all of them. */
export class ByteSource {
  #window: Uint8Array;
  #windowStart = 0;
  readonly #fetch: (target: Uint8Array, position: number) => Promise<number>;

  private constructor(
    readonly size: number,
    window: Uint8Array,
    fetch: (target: Uint8Array, position: number) => Promise<number>,
  ) {
    this.#window = window;
    this.#fetch = fetch;
  }

  static ofBytes(bytes: Uint8Array): ByteSource {
    return new ByteSource(bytes.length, bytes, async () => 0);
  }

  /** `file.read` fills its target as far as the file goes, and gives the count. */
  static ofFile(file: { size: number; read(target: Uint8Array, position: number): Promise<number> }): ByteSource {
    return new ByteSource(file.size, new Uint8Array(0), (target, position) => file.read(target, position));
  }

  /** Fills `target` from `position`. A large read goes from the file straight into it. */
  *readInto(target: Uint8Array, position: number): Steps {
    const { length } = target;
    if (length < READ_AHEAD_BYTES || this.#holds(position, length))
      return copyBytes(target, yield* this.read(position, length));
    this.#checkRange(position, length);
    yield* this.#fetchAll(target, position);
  }

  /** A lasting view of `length` bytes, not to be written to. The range is checked before anything is allocated. */
  *read(position: number, length: number): Steps<Uint8Array> {
    if (!this.#holds(position, length)) {
      this.#checkRange(position, length);
      const window = new Uint8Array(Math.max(length, Math.min(READ_AHEAD_BYTES, this.size - position)));
      yield* this.#fetchAll(window, position);
      this.#window = window;
      this.#windowStart = position;
    }
    const start = position - this.#windowStart;
    return this.#window.subarray(start, start + length);
  }

  streamFrom(start: number): ByteStream {
    let position = start;
    return {
      read: (target) => {
        position += target.length;
        return this.readInto(target, position - target.length);
      },
    };
  }

  #holds(position: number, length: number): boolean {
    return position >= this.#windowStart && position + length <= this.#windowStart + this.#window.length;
  }

  #checkRange(position: number, length: number): void {
    if (position + length > this.size) {
      throw badFile(`the file is truncated: it has ${this.size} bytes, and needs at least ${position + length}`);
    }
  }

  *#fetchAll(target: Uint8Array, position: number): Steps {
    const count = yield* wait(this.#fetch(target, position));
    if (count < target.length) throw badFile('the file became shorter while it was being read');
  }
}

/** The next `length` bytes of `stream`, in an array of their own. */
export function* take(stream: ByteStream, length: number): Steps<Uint8Array> {
  const bytes = new Uint8Array(length);
  yield* stream.read(bytes);
  return bytes;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

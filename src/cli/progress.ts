import { showBytes } from './text.js';

const REDRAW_MS = 100;
const CLEAR_LINE = '\r\x1b[K';

/** One line of progress that rewrites itself, on a terminal only. */
export class Progress {
  #done = 0;
  #drawnAt = -Infinity;

  constructor(
    private readonly totalBytes: number,
    private readonly stream: Pick<NodeJS.WriteStream, 'isTTY' | 'write'> = process.stderr,
  ) {}

  advance(bytes: number): void {
    this.#done = Math.min(this.#done + bytes, this.totalBytes);
    if (!this.stream.isTTY || performance.now() - this.#drawnAt < REDRAW_MS) return;
    this.#drawnAt = performance.now();
    const percent = Math.floor((100 * this.#done) / this.totalBytes);
    this.stream.write(`${CLEAR_LINE}${percent}%  ${showBytes(this.#done)} of ${showBytes(this.totalBytes)}`);
  }

  [Symbol.dispose](): void {
    if (this.#drawnAt > -Infinity) this.stream.write(CLEAR_LINE);
  }
}

// NumPy's strings have one width, and are padded to it with NULs.
import type { ByteSink } from '../bytes/sink.js';
import { type ByteStream, viewOf } from '../bytes/source.js';
import { fillWithStrings, stringsOf } from '../elements.js';
import { badFile, invalidArgument, quote } from '../errors.js';
import type { TensorFeed } from '../feed.js';
import { ready, type Steps } from '../steps.js';
import type { Fill } from '../stored.js';
import { checkUnicode, decodeUtf8, MAX_TEXT_BYTES } from '../text.js';
import type { NpyElement } from './header.js';

const CODE_POINTS_AT_A_TIME = 4096;

export function paddedStringFill(stream: ByteStream, { itemBytes, encoding, bigEndian }: NpyElement): Fill {
  const item = new Uint8Array(itemBytes);
  const view = viewOf(item);
  function* next(): Steps<string> {
    yield* stream.read(item);
    let length = itemBytes;
    while (length > 0 && item[length - 1] === 0) length--;
    if (encoding === 'utf-8') return decodeUtf8(item.subarray(0, length), 'a byte string');
    return decodeUtf32(view, Math.ceil(length / 4), !bigEndian);
  }
  return (piece) => fillWithStrings(piece, next);
}

function decodeUtf32(view: DataView, count: number, littleEndian: boolean): string {
  let text = '';
  const codePoints: number[] = [];
  for (let index = 0; index < count; index++) {
    const codePoint = view.getUint32(4 * index, littleEndian);
    if (codePoint > 0x10ffff || (codePoint >= 0xd800 && codePoint <= 0xdfff)) {
      throw badFile(`a string has U+${codePoint.toString(16).toUpperCase()}, which is not a Unicode character`);
    }
    if (codePoints.push(codePoint) === CODE_POINTS_AT_A_TIME) text += String.fromCodePoint(...codePoints.splice(0));
  }
  return text + String.fromCodePoint(...codePoints);
}

/** The width, in code points, that holds every string. Refuses strings that would not read back as they are. */
export function* measureStrings(feed: TensorFeed): Steps<number> {
  let width = 1;
  yield* feed.forEachPiece((piece) => {
    for (const text of stringsOf(piece)) {
      if (checkUnicode(text, 'the string').endsWith('\0')) {
        throw invalidArgument(`the string ${quote(text)} ends in a NUL, which NumPy takes for padding; use .pb`);
      }
      if (text.length > width) width = Math.max(width, countCodePoints(text));
    }
    return ready(undefined);
  });
  if (4 * width > MAX_TEXT_BYTES) {
    throw invalidArgument(`a string has ${width} characters; the limit in this format is ${MAX_TEXT_BYTES / 4}`);
  }
  return width;
}

function countCodePoints(text: string): number {
  let count = 0;
  for (const _ of text) count++;
  return count;
}

export function* writePaddedStrings(sink: ByteSink, feed: TensorFeed, width: number): Steps {
  const item = new Uint32Array(width);
  const bytes = new Uint8Array(item.buffer);
  yield* feed.forEachPiece(function* (piece) {
    for (const text of stringsOf(piece)) {
      let length = 0;
      for (const character of text) item[length++] = character.codePointAt(0) as number;
      if (length > width) throw invalidArgument('the strings changed while they were being saved');
      item.fill(0, length);
      yield* sink.write(bytes);
    }
  });
}

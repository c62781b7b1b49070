// Elements between their form in a file and their form in linear memory.
import { countOf } from '../runtime/shapes.js';
import { type Tensor, tensor } from '../tensor/index.js';
import { isFourBit, normalizeBooleans, packNibbles, unpackNibbles } from '../tensor/packing.js';
import { bytesOf } from '../tensor/transfer.js';
import type { ByteSink } from './bytes/sink.js';
import { type ByteStream, viewOf } from './bytes/source.js';
import type { TensorFeed } from './feed.js';
import type { Steps } from './steps.js';
import { dtypeInfo, type Fill, nbytesOf, type TensorType } from './stored.js';

/** Strings pass through the JS heap in batches, which end at either bound. */
const STRING_BATCH = { count: 2 ** 12, characters: 2 ** 22 };

/** Bytes in a file, where 4-bit elements are packed. */
export function packedBytesOf(type: TensorType): number {
  return isFourBit(type.dtype) ? Math.ceil(countOf(type.shape) / 2) : nbytesOf(type);
}

/** Reads fixed-width elements straight into linear memory, and corrects them there if need be. */
export function rawFill(stream: ByteStream, bigEndian = false): Fill {
  return (piece) => fillRaw(piece, stream, bigEndian);
}

function* fillRaw(piece: Tensor, stream: ByteStream, bigEndian: boolean): Steps {
  const { dtype } = piece;
  const bytes = bytesOf(piece);
  yield* stream.read(isFourBit(dtype) ? bytes.subarray(0, packedBytesOf(piece)) : bytes);
  if (isFourBit(dtype)) unpackNibbles(bytes, dtype === 'int4');
  else if (dtype === 'bool') normalizeBooleans(bytes);
  else if (bigEndian) swapBytes(viewOf(bytes), dtypeInfo(dtype).array.BYTES_PER_ELEMENT);
}

function swapBytes(view: DataView, width: number): void {
  const end = view.byteLength;
  if (width === 2) for (let at = 0; at < end; at += 2) view.setUint16(at, view.getUint16(at), true);
  if (width === 4) for (let at = 0; at < end; at += 4) view.setInt32(at, view.getInt32(at), true);
  if (width !== 8) return;
  for (let at = 0; at < end; at += 8) {
    const high = view.getInt32(at);
    view.setInt32(at, view.getInt32(at + 4), true);
    view.setInt32(at + 4, high, true);
  }
}

export function* fillWithStrings(piece: Tensor, next: () => Steps<string>): Steps {
  using flat = piece.flatten();
  for (let start = 0; start < flat.size; ) {
    const count = Math.min(STRING_BATCH.count, flat.size - start);
    const strings: string[] = [];
    for (let characters = 0; strings.length < count && characters < STRING_BATCH.characters; ) {
      const text = yield* next();
      strings.push(text);
      characters += text.length;
    }
    using batch = tensor(strings, [strings.length], 'string');
    using place = flat.slice([start, start + strings.length]);
    place.copyFrom(batch);
    start += strings.length;
  }
}

/** The elements of a dense string tensor, one at a time. */
export function* stringsOf(piece: Tensor): Generator<string> {
  using flat = piece.flatten();
  for (let index = 0; index < flat.size; index++) yield flat.get(index) as string;
}

/** Writes fixed-width elements, little-endian and in C order. */
export function writeElements(sink: ByteSink, feed: TensorFeed): Steps {
  return isFourBit(feed.dtype) ? writeNibbles(sink, feed) : feed.forEachPiece((piece) => sink.write(bytesOf(piece)));
}

function* writeNibbles(sink: ByteSink, feed: TensorFeed): Steps {
  // A piece of odd size leaves a low nibble waiting for its partner.
  let waiting: number | undefined;
  yield* feed.forEachPiece((piece) => {
    const packed = packNibbles(bytesOf(piece), waiting);
    const count = piece.size + (waiting === undefined ? 0 : 1);
    waiting = count % 2 ? packed.at(-1) : undefined;
    return sink.write(packed.subarray(0, count >>> 1));
  });
  if (waiting !== undefined) yield* sink.write(Uint8Array.of(waiting));
}

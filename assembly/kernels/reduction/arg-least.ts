// Finds the first least element, in the order that `Least` gives. A NaN is below everything.
import { stageArea } from '../../threads/area';
import { Floats } from '../floats';
import { Simd } from '../simd';
import { EACH_ROW, Fold, foldKernel, Tree } from './fold';
import { Least } from './folds';

/** A row is searched a chunk at a time, and only the chunk that wins is read again. */
const CHUNK_BYTES: usize = 128;

/** Flipping the greatest of a chunk's floats spares flipping each. These may lose a NaN. */
declare class FloatOrder {
  first<T>(a: v128, b: v128): v128;
}

@final
@unmanaged
class Ascending {
  @inline first<T>(a: v128, b: v128): v128 {
    return v128.pmin<T>(a, b);
  }
}

@final
@unmanaged
class Descending {
  @inline first<T>(a: v128, b: v128): v128 {
    return v128.pmax<T>(a, b);
  }
}

class Lanes {
  /** Unlike `Least`, this may lose a NaN. */
  @inline static lesser<T>(a: v128, b: v128): v128 {
    if (isFloat<T>()) return v128.pmin<T>(a, b);
    else return changetype<Least>(0).vector<T>(a, b);
  }

  /** The greatest magnitude among floats, as doubled bits. Integer units do it, while the float units find the least. */
  @inline static widest<T>(a: v128, b: v128, c: v128, d: v128): v128 {
    const front = i32x4.max_u(Floats.addBits<T>(a, a), Floats.addBits<T>(b, b));
    return i32x4.max_u(front, i32x4.max_u(Floats.addBits<T>(c, c), Floats.addBits<T>(d, d)));
  }

  @inline static below<T>(a: v128, b: v128): v128 {
    if (isInteger<T>() && sizeof<T>() == 8) return i64x2.lt_s(a, b);
    else return v128.lt<T>(a, b);
  }

  @inline static equal<T>(a: v128, b: v128): v128 {
    if (isInteger<T>() && sizeof<T>() == 8) return i64x2.eq(a, b);
    else return v128.eq<T>(a, b);
  }

  /** Where `a` displaces `best`, which came before it. */
  @inline static beats<T>(a: v128, best: v128): v128 {
    if (isFloat<T>()) return v128.andnot(v128.eq<T>(best, best), v128.le<T>(best, a));
    else return Lanes.below<T>(a, best);
  }

  /** The offset in bytes of the first element of a chunk that equals `wanted`. There must be one. */
  @inline static find<T>(chunk: usize, wanted: v128): usize {
    const front = i8x16.bitmask(
      i8x16.narrow_i16x8_s(Lanes.matches<T>(chunk, wanted), Lanes.matches<T>(chunk + 32, wanted)),
    );
    const back = i8x16.bitmask(
      i8x16.narrow_i16x8_s(Lanes.matches<T>(chunk + 64, wanted), Lanes.matches<T>(chunk + 96, wanted)),
    );
    return ctz(front | (back << 16)) << 2;
  }

  /** Of two vectors, with 16 bits for each 32. */
  @inline static matches<T>(at: usize, wanted: v128): v128 {
    return i16x8.narrow_i32x4_s(Lanes.equal<T>(v128.load(at), wanted), Lanes.equal<T>(v128.load(at, 16), wanted));
  }
}

/** The offset in bytes of the first NaN, or at least `bytes` if there is none. */
function findNaN<T>(source: usize, bytes: usize): usize {
  let at: usize = 0;
  for (; at < bytes; at += 16) {
    const elements = v128.load(source + at);
    const found = i8x16.bitmask(v128.ne<T>(elements, elements));
    if (found) return at + ctz(found);
  }
  return at;
}

/** The offset in bytes of the answer. No branch depends on where it is. */
function searchRow<T, Order extends FloatOrder>(source: usize, bytes: usize, flips: v128): usize {
  const op = changetype<Least>(0);
  const identity = v128.splat<T>(op.identity<T>());
  const order = changetype<Order>(0);
  // Any NaN shows here. A float64 infinity can raise a false alarm.
  let sizes = i32x4.splat(0);
  // Each lane keeps its least element, and the offset of the first chunk that had it.
  let best = identity;
  let bestChunk = sizes;
  let at = source;
  for (const end = source + (bytes & ~(CHUNK_BYTES - 1)); at != end; at += CHUNK_BYTES) {
    let least: v128;
    if (isFloat<T>()) {
      const a = v128.load(at);
      const b = v128.load(at, 16);
      const c = v128.load(at, 32);
      const d = v128.load(at, 48);
      sizes = i32x4.max_u(sizes, Lanes.widest<T>(a, b, c, d));
      const front = order.first<T>(order.first<T>(a, b), order.first<T>(c, d));
      const e = v128.load(at, 64);
      const f = v128.load(at, 80);
      const g = v128.load(at, 96);
      const h = v128.load(at, 112);
      sizes = i32x4.max_u(sizes, Lanes.widest<T>(e, f, g, h));
      least = v128.xor(order.first<T>(front, order.first<T>(order.first<T>(e, f), order.first<T>(g, h))), flips);
    } else {
      least = changetype<Tree<Least, T>>(0).eight(at, 16, flips);
    }
    bestChunk = i32x4.max_s(bestChunk, v128.and(i32x4.splat(<i32>(at - source)), Lanes.below<T>(least, best)));
    best = Lanes.lesser<T>(best, least);
  }
  const lastChunk = i32x4.splat(<i32>(at - source));
  const end = source + (bytes & ~15);
  let rest = v128.bitselect(v128.xor(v128.load(end), flips), identity, Simd.firstBytes(bytes & 15));
  for (; at != end; at += 16) rest = op.vector<T>(rest, v128.xor(v128.load(at), flips));
  if (isFloat<T>()) {
    sizes = sizeof<T>() == 4 ? i32x4.shr_u(sizes, 1) : i64x2.shr_u(sizes, 1);
    if (v128.any_true(v128.or(v128.ne<T>(sizes, sizes), v128.ne<T>(rest, rest)))) {
      const offset = findNaN<T>(source, bytes);
      if (offset < bytes) return offset;
    }
  }
  bestChunk = i32x4.max_s(bestChunk, v128.and(lastChunk, Lanes.below<T>(rest, best)));
  best = Lanes.lesser<T>(best, rest);
  let winner = Lanes.lesser<T>(best, v128.shuffle<u64>(best, best, 1, 0));
  if (sizeof<T>() == 4) winner = Lanes.lesser<T>(winner, v128.shuffle<u32>(winner, winner, 1, 0, 3, 2));
  const chunks = v128.bitselect(bestChunk, lastChunk, Lanes.equal<T>(best, winner));
  const first = <usize>i32x4.extract_lane(changetype<Tree<Least, i32>>(0).acrossLanes(chunks), 0);
  return first + Lanes.find<T>(source + first, v128.xor(winner, flips));
}

/**
 * Writes positions as `Index`, which is as wide as `T`, to the first stage, and the elements found to the same places
 * in the third.
 */
export function argLeast<T, Index>(): Fold {
  return (out: usize, source: usize, rowStep: isize, rows: i32, cols: i32, above: i32, flips: v128): void => {
    const values = stageArea(2) - stageArea(0);
    if (above == EACH_ROW) {
      const bytes = cols * sizeof<T>();
      const isFlipped = v128.any_true(flips);
      for (; rows; rows--, out += sizeof<T>(), source += rowStep) {
        const offset =
          isFloat<T>() && isFlipped
            ? searchRow<T, Descending>(source, bytes, flips)
            : searchRow<T, Ascending>(source, bytes, flips);
        store<Index>(out, <Index>(offset / sizeof<T>()));
        store<T>(out + values, load<T>(source + offset));
      }
      return;
    }
    const one = v128.splat<Index>(1);
    const firstRow = v128.splat<Index>(above);
    for (const end = out + cols * sizeof<T>(); out < end; out += 16, source += 16) {
      let best = v128.xor(v128.load(above ? out + values : source), flips);
      let position = above ? v128.load(out) : firstRow;
      let row = firstRow;
      for (let left = rows, at = source; left; left--, at += rowStep, row = v128.add<Index>(row, one)) {
        const elements = v128.xor(v128.load(at), flips);
        // Rows only go up, and are too small to fill 32 bits.
        position = i32x4.max_s(position, v128.and(row, Lanes.beats<T>(elements, best)));
        best = changetype<Least>(0).vector<T>(best, elements);
      }
      v128.store(out, position);
      v128.store(out + values, v128.xor(best, flips));
    }
  };
}

/** As `argLeast` with i32 positions, for 8-bit and 16-bit integers, but along rows only. */
export function argLeastOfNarrowRows<T>(): Fold {
  return (out: usize, source: usize, rowStep: isize, rows: i32, cols: i32, _above: i32, flips: v128): void => {
    const least = foldKernel<Least, T>();
    let value = stageArea(2) + ((out - stageArea(0)) >> 2) * sizeof<T>();
    for (; rows; rows--, out += 4, value += sizeof<T>(), source += rowStep) {
      least(value, source, 0, 1, cols, EACH_ROW, flips);
      const wanted = v128.load_splat<T>(value);
      let at = source;
      while (!i8x16.bitmask(v128.eq<T>(v128.load(at), wanted))) at += 16;
      const found = i8x16.bitmask(v128.eq<T>(v128.load(at), wanted));
      store<i32>(out, <i32>((at - source + ctz(found)) / sizeof<T>()));
    }
  };
}

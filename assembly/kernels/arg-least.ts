// Finds the first least element, in the order that `Least` gives. A NaN is below everything.
import { stageArea } from '../threads/area';
import { EACH_ROW, Fold, Tree } from './fold';
import { Least } from './folds';
import { Simd } from './simd';

/** A row is searched a chunk at a time, and only the chunk that wins is read again. */
const CHUNK_BYTES: usize = 128;

class Lanes {
  /** Unlike `Least`, this may lose a NaN. */
  @inline static lesser<T>(a: v128, b: v128): v128 {
    if (isFloat<T>()) return v128.pmin<T>(a, b);
    else return changetype<Least>(0).vector<T>(a, b);
  }

  @inline static equal<T>(a: v128, b: v128): v128 {
    if (isInteger<T>() && sizeof<T>() == 8) return i64x2.eq(a, b);
    else return v128.eq<T>(a, b);
  }

  /** Where `a` displaces `best`, which came before it. */
  @inline static beats<T>(a: v128, best: v128): v128 {
    if (isFloat<T>()) return v128.andnot(v128.eq<T>(best, best), v128.le<T>(best, a));
    else if (sizeof<T>() == 8) return i64x2.lt_s(a, best);
    else return v128.lt<T>(a, best);
  }

  /** The offset in bytes of the first lane from `start` on that equals `wanted`. There must be one. */
  @inline static find<T>(start: usize, wanted: v128): usize {
    let at = start;
    let found: u64;
    // Four vectors a turn make the exit easier to predict.
    do {
      found =
        Lanes.matches<T>(at, wanted) |
        (Lanes.matches<T>(at + 16, wanted) << 16) |
        (Lanes.matches<T>(at + 32, wanted) << 32) |
        (Lanes.matches<T>(at + 48, wanted) << 48);
      at += 64;
    } while (!found);
    return at - 64 - start + <usize>ctz(found);
  }

  @inline static matches<T>(at: usize, wanted: v128): u64 {
    return <u32>i8x16.bitmask(Lanes.equal<T>(v128.load(at), wanted));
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

/** The offset in bytes of the answer, in a row of at most a stage's bytes. */
function searchRow<T>(source: usize, bytes: usize, flips: v128): usize {
  const op = changetype<Least>(0);
  const minima = stageArea(3);
  const identity = v128.splat<T>(op.identity<T>());
  // Any NaN reaches the sum, at the cost of one instruction. Infinities of both signs can raise a false alarm.
  let sum = i32x4.splat(0);
  let best = identity;
  let at = source;
  let minimum = minima;
  for (const end = source + (bytes & ~(CHUNK_BYTES - 1)); at != end; at += CHUNK_BYTES, minimum += 16) {
    const a = v128.xor(v128.load(at), flips);
    const b = v128.xor(v128.load(at, 16), flips);
    const c = v128.xor(v128.load(at, 32), flips);
    const d = v128.xor(v128.load(at, 48), flips);
    const e = v128.xor(v128.load(at, 64), flips);
    const f = v128.xor(v128.load(at, 80), flips);
    const g = v128.xor(v128.load(at, 96), flips);
    const h = v128.xor(v128.load(at, 112), flips);
    const least = Lanes.lesser<T>(
      Lanes.lesser<T>(Lanes.lesser<T>(a, b), Lanes.lesser<T>(c, d)),
      Lanes.lesser<T>(Lanes.lesser<T>(e, f), Lanes.lesser<T>(g, h)),
    );
    v128.store(minimum, least);
    best = Lanes.lesser<T>(best, least);
    if (isFloat<T>()) {
      const front = v128.add<T>(v128.add<T>(a, b), v128.add<T>(c, d));
      sum = v128.add<T>(sum, v128.add<T>(front, v128.add<T>(v128.add<T>(e, f), v128.add<T>(g, h))));
    }
  }
  const end = source + (bytes & ~15);
  let rest = v128.bitselect(v128.xor(v128.load(end), flips), identity, Simd.firstBytes(bytes & 15));
  for (; at != end; at += 16) rest = op.vector<T>(rest, v128.xor(v128.load(at), flips));
  v128.store(minimum, rest);
  if (isFloat<T>()) {
    if (v128.any_true(v128.or(v128.ne<T>(sum, sum), v128.ne<T>(rest, rest)))) {
      const offset = findNaN<T>(source, bytes);
      if (offset < bytes) return offset;
    }
  }
  best = changetype<Tree<Least, T>>(0).acrossLanes(Lanes.lesser<T>(best, rest));
  best = v128.splat<T>(v128.extract_lane<T>(best, 0));
  const chunk = (Lanes.find<T>(minima, best) >> 4) * CHUNK_BYTES;
  return chunk + Lanes.find<T>(source + chunk, v128.xor(best, flips));
}

/**
 * Writes positions as `Index`, which is as wide as `T`, to the first stage, and the elements found to the same places
 * in the third.
 */
export function argLeast<T, Index>(): Fold {
  return (out: usize, source: usize, rowStep: isize, rows: i32, cols: i32, above: i32, flips: v128): void => {
    const values = stageArea(2) - stageArea(0);
    if (above == EACH_ROW) {
      for (; rows; rows--, out += sizeof<T>(), source += rowStep) {
        const offset = searchRow<T>(source, cols * sizeof<T>(), flips);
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

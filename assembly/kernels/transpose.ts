// Vector copies between layouts that run in different directions. They do whole vectors; `copyTile` does the edges.
import { Simd } from './simd';

/** Stores the four-element groups of `value` to consecutive rows. */
class Groups {
  @inline static scatter<T>(target: usize, rowStep: isize, value: v128): void {
    if (sizeof<T>() == 4) {
      v128.store(target, value);
    } else if (sizeof<T>() == 2) {
      v128.store64_lane(target, value, 0);
      v128.store64_lane(target + rowStep, value, 1);
    } else {
      v128.store32_lane(target, value, 0);
      v128.store32_lane(target + rowStep, value, 1);
      v128.store32_lane(target + 2 * rowStep, value, 2);
      v128.store32_lane(target + 3 * rowStep, value, 3);
    }
  }
}

/** One vector's worth of rows, from a source that is dense down the columns. `cols` is a multiple of 4. */
export function transposeStrip<T>(target: usize, rowStep: isize, source: usize, colStep: isize, cols: i32): void {
  for (; cols; cols -= 4, source += 4 * colStep, target += 4 * sizeof<T>()) {
    const a = v128.load(source);
    const b = v128.load(source + colStep);
    const c = v128.load(source + 2 * colStep);
    const d = v128.load(source + 3 * colStep);
    if (sizeof<T>() == 8) {
      v128.store(target, Simd.zipLow<T>(a, b));
      v128.store(target, Simd.zipLow<T>(c, d), 16);
      v128.store(target + rowStep, Simd.zipHigh<T>(a, b));
      v128.store(target + rowStep, Simd.zipHigh<T>(c, d), 16);
    } else {
      const lowAC = Simd.zipLow<T>(a, c);
      const lowBD = Simd.zipLow<T>(b, d);
      const highAC = Simd.zipHigh<T>(a, c);
      const highBD = Simd.zipHigh<T>(b, d);
      const quarter = rowStep * (4 / <isize>sizeof<T>());
      Groups.scatter<T>(target, rowStep, Simd.zipLow<T>(lowAC, lowBD));
      Groups.scatter<T>(target + quarter, rowStep, Simd.zipHigh<T>(lowAC, lowBD));
      Groups.scatter<T>(target + 2 * quarter, rowStep, Simd.zipLow<T>(highAC, highBD));
      Groups.scatter<T>(target + 3 * quarter, rowStep, Simd.zipHigh<T>(highAC, highBD));
    }
  }
}

/** `vectors` vectors of the elements that go backwards from `source`. */
export function reverse(target: usize, source: usize, size: i32, vectors: i32): void {
  const reversed = v128.xor(Simd.byteIndexes(), i8x16.splat(<i8>(16 - size)));
  for (source += size - 16; vectors; vectors--, target += 16, source -= 16) {
    v128.store(target, v128.swizzle(v128.load(source), reversed));
  }
}

/**
 * Packs rows that fit a vector, such as RGB pixels out of RGBA or BGR, and returns how many it did. Its stores run
 * into the rows after them, so it leaves the last few.
 */
export function packShortRows(
  to: usize,
  from: usize,
  fromRow: isize,
  fromCol: isize,
  rows: i32,
  cols: i32,
  size: i32,
): i32 {
  const rowBytes = cols * size;
  const back = max<i32>(-fromCol, 0) * (cols - 1);
  const span = abs(fromCol) * (cols - 1) + size;
  const group = min(16 / rowBytes, fromRow > 0 ? (16 - span) / fromRow + 1 : 1);
  // The mask is built where the first store will land.
  for (let row = 0, at = to; row < group; row++) {
    for (let byte = 0; byte < rowBytes; byte++) {
      store<u8>(at++, back + row * fromRow + (byte >> ctz(size)) * fromCol + (byte & (size - 1)));
    }
  }
  const mask = v128.load(to);
  let done = 0;
  for (from -= back; (rows - done) * rowBytes >= 16; done += group, to += group * rowBytes, from += group * fromRow) {
    v128.store(to, v128.swizzle(v128.load(from), mask));
  }
  return done;
}

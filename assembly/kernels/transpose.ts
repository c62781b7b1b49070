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

/** Packs `vectors` vectors with every 2nd, 3rd or 4th element of `source`, or with its elements going backwards. */
export function pickEvery(target: usize, source: usize, every: i32, size: i32, vectors: i32): void {
  const end = target + (vectors << 4);
  const bytes = Simd.byteIndexes();
  if (every < 0) {
    const reversed = v128.xor(bytes, i8x16.splat(<i8>(16 - size)));
    for (source += size - 16; target != end; target += 16, source -= 16) {
      v128.store(target, v128.swizzle(v128.load(source), reversed));
    }
    return;
  }
  // A swizzle gives 0 for an index outside its vector, so each source vector contributes just its own bytes.
  const first = i8x16.add(bytes, i16x8.mul(v128.and(bytes, i8x16.splat(<i8>-size)), i16x8.splat(<i16>(every - 1))));
  const second = i8x16.sub(first, i8x16.splat(16));
  const third = i8x16.sub(first, i8x16.splat(32));
  const fourth = i8x16.sub(first, i8x16.splat(48));
  for (; target != end; target += 16, source += every << 4) {
    let picked = v128.or(v128.swizzle(v128.load(source), first), v128.swizzle(v128.load(source, 16), second));
    if (every > 2) picked = v128.or(picked, v128.swizzle(v128.load(source, 32), third));
    if (every > 3) picked = v128.or(picked, v128.swizzle(v128.load(source, 48), fourth));
    v128.store(target, picked);
  }
}

// biome-ignore format: a table
const THIRDS = memory.data<u8>([
  0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5,
  5, 5, 6, 6, 6, 7, 7, 7, 8, 8, 8, 9, 9, 9, 10, 10,
  10, 11, 11, 11, 12, 12, 12, 13, 13, 13, 14, 14, 14, 15, 15, 15,
], 16);

/** The swizzle that puts the elements of one of three planes in their places in one of three output vectors. */
function placesOf<T>(plane: i32, part: i32): v128 {
  const firstElement = part * (16 / <i32>sizeof<T>());
  const bytes = Simd.byteIndexes();
  const slots = i8x16.shr_u(bytes, alignof<T>());
  const elements = v128.swizzle(v128.load(THIRDS + firstElement), slots);
  const planes = i8x16.sub(i8x16.add(slots, i8x16.splat(<i8>firstElement)), i16x8.mul(elements, i16x8.splat(3)));
  const places = v128.or(i8x16.shl(elements, alignof<T>()), v128.and(bytes, i8x16.splat(<i8>sizeof<T>() - 1)));
  return v128.or(places, i8x16.ne(planes, i8x16.splat(<i8>plane)));
}

/** Interleaves `vectors` vectors from each of 2 or 3 dense planes, as from CHW to HWC. */
export function interleave<T>(target: usize, source: usize, planeStep: isize, planes: i32, vectors: i32): void {
  if (planes == 2) {
    for (; vectors; vectors--, source += 16, target += 32) {
      const a = v128.load(source);
      const b = v128.load(source + planeStep);
      v128.store(target, Simd.zipLow<T>(a, b));
      v128.store(target, Simd.zipHigh<T>(a, b), 16);
    }
    return;
  }
  // A pass for each part keeps its three swizzles in registers.
  for (let part = 0; part < 3; part++) {
    const first = placesOf<T>(0, part);
    const second = placesOf<T>(1, part);
    const third = placesOf<T>(2, part);
    for (let at = source, end = source + (vectors << 4), to = target + (part << 4); at != end; at += 16, to += 48) {
      const two = v128.or(v128.swizzle(v128.load(at), first), v128.swizzle(v128.load(at + planeStep), second));
      v128.store(to, v128.or(two, v128.swizzle(v128.load(at + 2 * planeStep), third)));
    }
  }
}

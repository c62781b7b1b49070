// Weighted sums of neighbouring rows, in f32 or f64: the one kernel of interpolation along any axis.

import { Simd, storePart } from '../simd';

/** The inputs from `begin` up to `end` that make one output. Their weights follow it. */
@unmanaged
export class Window {
  begin: u32;
  end: u32;

  @inline get weights(): usize {
    return changetype<usize>(this) + offsetof<Window>();
  }
}

class Sums {
  /** `bytes` is a multiple of 4. */
  @inline static put(target: usize, sum: v128, bytes: i32): void {
    if (bytes >= 16) {
      v128.store(target, sum);
    } else if (bytes == 4) {
      v128.store32_lane(target, sum, 0);
    } else {
      v128.store64_lane(target, sum, 0);
      if (bytes == 12) v128.store32_lane(target, sum, 2, 8);
    }
  }

  /**
   * Four vectors that share their weights, each `toGap` and `fromGap` after the last. Stores `bytes` of each. `isRun`
   * says that `fromGap` is 16: V8 folds an offset into a load only if it is written there.
   */
  @inline static four<T>(
    to: usize,
    toGap: isize,
    from: usize,
    fromGap: isize,
    step: isize,
    weights: usize,
    weightsEnd: usize,
    resumes: bool,
    bytes: i32,
    isRun: bool,
  ): void {
    let weight = v128.load_splat<T>(weights);
    let a = v128.mul<T>(weight, v128.load(from));
    let b = v128.mul<T>(weight, isRun ? v128.load(from, 16) : v128.load(from + fromGap));
    let c = v128.mul<T>(weight, isRun ? v128.load(from, 32) : v128.load(from + 2 * fromGap));
    let d = v128.mul<T>(weight, isRun ? v128.load(from, 48) : v128.load(from + 3 * fromGap));
    if (resumes) {
      a = v128.add<T>(a, v128.load(to));
      b = v128.add<T>(b, v128.load(to + toGap));
      c = v128.add<T>(c, v128.load(to + 2 * toGap));
      d = v128.add<T>(d, v128.load(to + 3 * toGap));
    }
    for (weights += sizeof<T>(); weights != weightsEnd; weights += sizeof<T>()) {
      from += step;
      weight = v128.load_splat<T>(weights);
      a = v128.add<T>(a, v128.mul<T>(weight, v128.load(from)));
      b = v128.add<T>(b, v128.mul<T>(weight, isRun ? v128.load(from, 16) : v128.load(from + fromGap)));
      c = v128.add<T>(c, v128.mul<T>(weight, isRun ? v128.load(from, 32) : v128.load(from + 2 * fromGap)));
      d = v128.add<T>(d, v128.mul<T>(weight, isRun ? v128.load(from, 48) : v128.load(from + 3 * fromGap)));
    }
    Sums.put(to, a, bytes);
    Sums.put(to + toGap, b, bytes);
    Sums.put(to + 2 * toGap, c, bytes);
    Sums.put(to + 3 * toGap, d, bytes);
  }
}

/**
 * Writes a row of `bytes` for each of `count` windows. `source` has only the rows from `first` up to `last`: a window
 * that began earlier goes on from what is in `target`, so that pieces in order add up exactly as the whole would.
 */
export function filterRows<T>(
  target: usize,
  targetStep: isize,
  source: usize,
  sourceStep: isize,
  first: u32,
  last: u32,
  windows: usize,
  windowStep: usize,
  count: i32,
  bytes: i32,
): void {
  for (; count; count--, windows += windowStep, target += targetStep) {
    const window = changetype<Window>(windows);
    const begin = max(window.begin, first);
    const end = min(window.end, last);
    if (begin >= end) continue;
    const resumes = begin != window.begin;
    const weights = window.weights + (begin - window.begin) * sizeof<T>();
    const weightsEnd = weights + (end - begin) * sizeof<T>();
    const rows = source + (begin - first) * sourceStep;
    let at = 0;
    for (; at + 64 <= bytes; at += 64) {
      Sums.four<T>(target + at, 16, rows + at, 16, sourceStep, weights, weightsEnd, resumes, 16, true);
    }
    for (; at < bytes; at += 16) {
      let from = rows + at;
      let sum = v128.mul<T>(v128.load_splat<T>(weights), v128.load(from));
      if (resumes) sum = v128.add<T>(sum, v128.load(target + at));
      for (let next = weights + sizeof<T>(); next != weightsEnd; next += sizeof<T>()) {
        from += sourceStep;
        sum = v128.add<T>(sum, v128.mul<T>(v128.load_splat<T>(next), v128.load(from)));
      }
      Sums.put(target + at, sum, bytes - at);
    }
  }
}

/**
 * `filterRows` for rows of at most one vector, such as pixels, in four lines at once, which lie `targetGap` and
 * `sourceGap` apart. `source` has every input of every window, and is where input 0 would be.
 */
export function filterFourLines<T>(
  target: usize,
  targetStep: isize,
  targetGap: isize,
  source: usize,
  sourceStep: isize,
  sourceGap: isize,
  windows: usize,
  windowStep: usize,
  count: i32,
  bytes: i32,
): void {
  for (const end = windows + count * windowStep; windows != end; windows += windowStep, target += targetStep) {
    const window = changetype<Window>(windows);
    const rows = source + window.begin * sourceStep;
    const weightsEnd = window.weights + (window.end - window.begin) * sizeof<T>();
    Sums.four<T>(target, targetGap, rows, sourceGap, sourceStep, window.weights, weightsEnd, false, bytes, false);
  }
}

class Pixels {
  @inline static load<T>(source: usize): v128 {
    return isFloat<T>() ? v128.load(source) : f32x4.convert_i32x4_s(Simd.widen<u8, i32>(v128.load32_zero(source)));
  }

  /** The pixel at `source`, mixed with the one `below` bytes on, unless that is 0. */
  @inline static mixed<T>(source: usize, below: isize, upper: v128, lower: v128): v128 {
    const pixel = Pixels.load<T>(source);
    return below ? f32x4.add(f32x4.mul(pixel, upper), f32x4.mul(Pixels.load<T>(source + below), lower)) : pixel;
  }
}

/**
 * One dense row of linear interpolation along two axes at once, for pixels of up to four f32 or u8 `channels`, and windows of
 * one or two inputs. `down` is the row's window, and `source` its first row.
 */
export function bilinearRow<T>(
  target: usize,
  source: usize,
  rowStep: isize,
  colStep: isize,
  down: Window,
  windows: usize,
  windowStep: usize,
  count: u32,
  channels: i32,
): void {
  const targetStep = channels * sizeof<T>();
  const below = down.end - down.begin > 1 ? rowStep : 0;
  const upper = v128.load32_splat(down.weights);
  const lower = v128.load32_splat(down.weights, 4);
  // Adding 2^23 leaves the value, rounded half to even, in the low bits.
  const rounder = f32x4.splat(8388608);
  const lowBytes = i8x16.shl(Simd.byteIndexes(), 2);
  for (; count; count--, windows += windowStep, target += targetStep) {
    const across = changetype<Window>(windows);
    const left = source + across.begin * colStep;
    let pixel = Pixels.mixed<T>(left, below, upper, lower);
    if (across.end - across.begin > 1) {
      const right = f32x4.mul(
        Pixels.mixed<T>(left + colStep, below, upper, lower),
        v128.load32_splat(across.weights, 4),
      );
      pixel = f32x4.add(f32x4.mul(pixel, v128.load32_splat(across.weights)), right);
    }
    if (!isFloat<T>()) pixel = i8x16.swizzle(f32x4.add(pixel, rounder), lowBytes);
    // What a wide store spills, the pixels after it overwrite.
    if (count >= 4 || channels == 4) Simd.storeLow(target, pixel, 4 * sizeof<T>());
    else storePart(target, pixel, targetStep);
  }
}

/** Half to even, in place, in space that is padded to whole vectors. */
export function roundAll<T>(data: usize, count: i32): void {
  for (const end = data + count * sizeof<T>(); data < end; data += 16)
    v128.store(data, v128.nearest<T>(v128.load(data)));
}

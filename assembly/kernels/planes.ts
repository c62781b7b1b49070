// Between interleaved channels and planes, as from HWC to CHW and back. Zipping the two halves of a run of vectors is
// a perfect shuffle, and as many of those as it takes to count the pixels sort them by channel.
import { Simd } from './simd';

class Lanes {
  @inline static even<T>(a: v128, b: v128): v128 {
    if (sizeof<T>() == 1) return v128.shuffle<u8>(a, b, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    else if (sizeof<T>() == 2) return v128.shuffle<u16>(a, b, 0, 2, 4, 6, 8, 10, 12, 14);
    else if (sizeof<T>() == 4) return v128.shuffle<u32>(a, b, 0, 2, 4, 6);
    else return Simd.zipLow<T>(a, b);
  }

  @inline static odd<T>(a: v128, b: v128): v128 {
    if (sizeof<T>() == 1) return v128.shuffle<u8>(a, b, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31);
    else if (sizeof<T>() == 2) return v128.shuffle<u16>(a, b, 1, 3, 5, 7, 9, 11, 13, 15);
    else if (sizeof<T>() == 4) return v128.shuffle<u32>(a, b, 1, 3, 5, 7);
    else return Simd.zipHigh<T>(a, b);
  }

  @inline static storeTwo(target: usize, a: v128, b: v128): void {
    v128.store(target, a);
    v128.store(target, b, 16);
  }
}

function splitThree<T>(target: usize, planeStep: isize, source: usize, planes: i32, bytes: usize): void {
  for (const end = target + bytes; target != end; target += 32, source += 96) {
    let a = v128.load(source);
    let b = v128.load(source, 16);
    let c = v128.load(source, 32);
    let d = v128.load(source, 48);
    let e = v128.load(source, 64);
    let f = v128.load(source, 80);
    let rounds = 5 - <i32>alignof<T>();
    do {
      const second = Simd.zipHigh<T>(a, d);
      const third = Simd.zipLow<T>(b, e);
      a = Simd.zipLow<T>(a, d);
      d = Simd.zipHigh<T>(b, e);
      e = Simd.zipLow<T>(c, f);
      f = Simd.zipHigh<T>(c, f);
      b = second;
      c = third;
    } while (--rounds);
    Lanes.storeTwo(target, a, b);
    if (planes > 1) Lanes.storeTwo(target + planeStep, c, d);
    if (planes > 2) Lanes.storeTwo(target + 2 * planeStep, e, f);
  }
}

function splitTwo<T>(target: usize, planeStep: isize, source: usize, planes: i32, bytes: usize): void {
  for (const end = target + bytes; target != end; target += 16, source += 32) {
    const a = v128.load(source);
    const b = v128.load(source, 16);
    v128.store(target, Lanes.even<T>(a, b));
    if (planes > 1) v128.store(target + planeStep, Lanes.odd<T>(a, b));
  }
}

function splitFour<T>(target: usize, planeStep: isize, source: usize, planes: i32, bytes: usize): void {
  for (const end = target + bytes; target != end; target += 16, source += 64) {
    let a = v128.load(source);
    let b = v128.load(source, 16);
    let c = v128.load(source, 32);
    let d = v128.load(source, 48);
    let rounds = 4 - <i32>alignof<T>();
    do {
      const second = Simd.zipHigh<T>(a, c);
      a = Simd.zipLow<T>(a, c);
      c = Simd.zipLow<T>(b, d);
      d = Simd.zipHigh<T>(b, d);
      b = second;
    } while (--rounds);
    v128.store(target, a);
    if (planes > 1) v128.store(target + planeStep, b);
    if (planes > 2) v128.store(target + 2 * planeStep, c);
    if (planes > 3) v128.store(target + 3 * planeStep, d);
  }
}

/** Writes the first `planes` of 2, 3 or 4 `channels`, as `bytes` each: a multiple of 32. */
export function splitChannels<T>(
  target: usize,
  planeStep: isize,
  source: usize,
  channels: i32,
  planes: i32,
  bytes: usize,
): void {
  if (channels == 2) splitTwo<T>(target, planeStep, source, planes, bytes);
  else if (channels == 3) splitThree<T>(target, planeStep, source, planes, bytes);
  else splitFour<T>(target, planeStep, source, planes, bytes);
}

function joinTwo<T>(target: usize, source: usize, planeStep: isize, bytes: usize): void {
  for (const end = source + bytes; source != end; source += 16, target += 32) {
    const a = v128.load(source);
    const b = v128.load(source + planeStep);
    Lanes.storeTwo(target, Simd.zipLow<T>(a, b), Simd.zipHigh<T>(a, b));
  }
}

function joinThree<T>(target: usize, source: usize, planeStep: isize, bytes: usize): void {
  for (const end = source + bytes; source != end; source += 32, target += 96) {
    let a = v128.load(source);
    let b = v128.load(source, 16);
    let c = v128.load(source + planeStep);
    let d = v128.load(source + planeStep, 16);
    let e = v128.load(source + 2 * planeStep);
    let f = v128.load(source + 2 * planeStep, 16);
    let rounds = 5 - <i32>alignof<T>();
    do {
      const fourth = Lanes.odd<T>(a, b);
      const fifth = Lanes.odd<T>(c, d);
      a = Lanes.even<T>(a, b);
      b = Lanes.even<T>(c, d);
      c = Lanes.even<T>(e, f);
      f = Lanes.odd<T>(e, f);
      d = fourth;
      e = fifth;
    } while (--rounds);
    Lanes.storeTwo(target, a, b);
    Lanes.storeTwo(target + 32, c, d);
    Lanes.storeTwo(target + 64, e, f);
  }
}

/** Interleaves 2 or 3 planes of `bytes` each: a multiple of 32. */
export function joinChannels<T>(target: usize, source: usize, planeStep: isize, planes: i32, bytes: usize): void {
  if (planes == 2) joinTwo<T>(target, source, planeStep, bytes);
  else joinThree<T>(target, source, planeStep, bytes);
}

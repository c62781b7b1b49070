// Weighted sums of neighbouring rows, in f32 or f64: the one kernel of interpolation along any axis.
import { storePart } from './simd';

/** The inputs from `begin` up to `end` that make one output. Their weights follow it. */
@unmanaged
export class Window {
  begin: u32;
  end: u32;

  @inline get weights(): usize {
    return changetype<usize>(this) + offsetof<Window>();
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
      const to = target + at;
      let from = rows + at;
      let weight = v128.load_splat<T>(weights);
      let a = v128.mul<T>(weight, v128.load(from));
      let b = v128.mul<T>(weight, v128.load(from, 16));
      let c = v128.mul<T>(weight, v128.load(from, 32));
      let d = v128.mul<T>(weight, v128.load(from, 48));
      if (resumes) {
        a = v128.add<T>(a, v128.load(to));
        b = v128.add<T>(b, v128.load(to, 16));
        c = v128.add<T>(c, v128.load(to, 32));
        d = v128.add<T>(d, v128.load(to, 48));
      }
      for (let next = weights + sizeof<T>(); next != weightsEnd; next += sizeof<T>()) {
        from += sourceStep;
        weight = v128.load_splat<T>(next);
        a = v128.add<T>(a, v128.mul<T>(weight, v128.load(from)));
        b = v128.add<T>(b, v128.mul<T>(weight, v128.load(from, 16)));
        c = v128.add<T>(c, v128.mul<T>(weight, v128.load(from, 32)));
        d = v128.add<T>(d, v128.mul<T>(weight, v128.load(from, 48)));
      }
      v128.store(to, a);
      v128.store(to, b, 16);
      v128.store(to, c, 32);
      v128.store(to, d, 48);
    }
    for (; at < bytes; at += 16) {
      const to = target + at;
      let from = rows + at;
      let sum = v128.mul<T>(v128.load_splat<T>(weights), v128.load(from));
      if (resumes) sum = v128.add<T>(sum, v128.load(to));
      for (let next = weights + sizeof<T>(); next != weightsEnd; next += sizeof<T>()) {
        from += sourceStep;
        sum = v128.add<T>(sum, v128.mul<T>(v128.load_splat<T>(next), v128.load(from)));
      }
      if (bytes - at >= 16) v128.store(to, sum);
      else storePart(to, sum, bytes - at);
    }
  }
}

/** Half to even, in place, in space that is padded to whole vectors. */
export function roundAll<T>(data: usize, count: i32): void {
  for (const end = data + count * sizeof<T>(); data < end; data += 16)
    v128.store(data, v128.nearest<T>(v128.load(data)));
}

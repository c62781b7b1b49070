import { storePart } from './simd';

/** From here on the call into the host's memmove costs less than it saves. */
const BULK_BYTES: usize = 512;

/** The two runs do not overlap. */
export function copyBytes(target: usize, source: usize, bytes: usize): void {
  if (bytes >= BULK_BYTES) {
    memory.copy(target, source, bytes);
  } else if (bytes < 16) {
    storePart(target, v128.load(source), bytes);
  } else {
    const last = bytes - 16;
    for (let at: usize = 0; at < last; at += 16) v128.store(target + at, v128.load(source + at));
    v128.store(target + last, v128.load(source + last));
  }
}

/** The element of `size` bytes at `source`, across a vector. */
export function repeatElement(source: usize, size: i32): v128 {
  if (size == 4) return v128.load32_splat(source);
  if (size == 1) return v128.load8_splat(source);
  if (size == 2) return v128.load16_splat(source);
  return size == 8 ? v128.load64_splat(source) : v128.load(source);
}

/** `bytes` is a whole number of the elements that `pattern` repeats. */
export function fillBytes(target: usize, pattern: v128, bytes: usize): void {
  if (bytes < 16) {
    storePart(target, pattern, bytes);
    return;
  }
  const end = target + bytes;
  if (bytes > 2 * BULK_BYTES) {
    if (i8x16.all_true(i8x16.eq(pattern, i8x16.splat(i8x16.extract_lane_s(pattern, 0))))) {
      memory.fill(target, i8x16.extract_lane_u(pattern, 0), bytes);
      return;
    }
  }
  for (; end - target > 64; target += 64) {
    v128.store(target, pattern);
    v128.store(target, pattern, 16);
    v128.store(target, pattern, 32);
    v128.store(target, pattern, 48);
  }
  for (; end - target > 16; target += 16) v128.store(target, pattern);
  v128.store(end - 16, pattern);
}

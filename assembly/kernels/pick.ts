// Copies blocks from places that a list names. Steps are in bytes.
import { copyBytes } from './bytes';

/** A block of one to two `T` is its first and its last. */
function pickShort<T>(
  to: usize,
  toStep: isize,
  from: usize,
  fromStep: isize,
  places: usize,
  placeStep: isize,
  scale: isize,
  count: u32,
  bytes: usize,
): void {
  const last = bytes - sizeof<T>();
  if (last) {
    for (; count; count--, to += toStep, from += fromStep, places += placeStep) {
      const block = from + load<u32>(places) * scale;
      store<T>(to, load<T>(block));
      store<T>(to + last, load<T>(block + last));
    }
    return;
  }
  for (; count >= 2; count -= 2, to += 2 * toStep, from += 2 * fromStep, places += 2 * placeStep) {
    const first = load<T>(from + load<u32>(places) * scale);
    const second = load<T>(from + fromStep + load<u32>(places + placeStep) * scale);
    store<T>(to, first);
    store<T>(to + toStep, second);
  }
  if (count) store<T>(to, load<T>(from + load<u32>(places) * scale));
}

/** Copies `count` blocks of `bytes`. Each lies its u32 place times `scale` past `from`, and all three addresses step. */
export function pickBlocks(
  to: usize,
  toStep: isize,
  from: usize,
  fromStep: isize,
  places: usize,
  placeStep: isize,
  scale: isize,
  count: u32,
  bytes: usize,
): void {
  if (bytes > 32) {
    for (; count; count--, to += toStep, from += fromStep, places += placeStep) {
      copyBytes(to, from + load<u32>(places) * scale, bytes);
    }
  } else if (bytes >= 16) pickShort<v128>(to, toStep, from, fromStep, places, placeStep, scale, count, bytes);
  else if (bytes >= 8) pickShort<u64>(to, toStep, from, fromStep, places, placeStep, scale, count, bytes);
  else if (bytes >= 4) pickShort<u32>(to, toStep, from, fromStep, places, placeStep, scale, count, bytes);
  else if (bytes >= 2) pickShort<u16>(to, toStep, from, fromStep, places, placeStep, scale, count, bytes);
  else pickShort<u8>(to, toStep, from, fromStep, places, placeStep, scale, count, bytes);
}

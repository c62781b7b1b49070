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
  if (toStep == <isize>sizeof<T>() && scale == toStep && !fromStep && placeStep == 4) {
    for (; count >= 4; count -= 4, to += 4 * sizeof<T>(), places += 16) {
      store<T>(to, load<T>(from + load<u32>(places) * sizeof<T>()));
      store<T>(to, load<T>(from + load<u32>(places, 4) * sizeof<T>()), sizeof<T>());
      store<T>(to, load<T>(from + load<u32>(places, 8) * sizeof<T>()), 2 * sizeof<T>());
      store<T>(to, load<T>(from + load<u32>(places, 12) * sizeof<T>()), 3 * sizeof<T>());
    }
  }
  for (; count; count--, to += toStep, from += fromStep, places += placeStep) {
    store<T>(to, load<T>(from + load<u32>(places) * scale));
  }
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

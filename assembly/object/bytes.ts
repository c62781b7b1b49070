/** How many leading bytes are equal. It may read a vector past the end. */
export function commonPrefix(a: usize, b: usize, length: usize): usize {
  for (let offset: usize = 0; offset < length; offset += 16) {
    const unequal = i8x16.bitmask(i8x16.ne(v128.load(a + offset), v128.load(b + offset)));
    if (unequal) return min(offset + <usize>ctz(unequal), length);
  }
  return length;
}

/** The number of elements. An empty axis makes it 0, even where the other lengths multiply to Infinity. */
export function countOf(shape: readonly number[]): number {
  return shape.reduce((count, length) => (length ? count * length : 0), 1);
}

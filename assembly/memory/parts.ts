/** How many parts of at most `part` cover `length`, which is not 0. Adding `part - 1` first could overflow. */
export function partsOf(length: u32, part: u32): u32 {
  return (length - 1) / part + 1;
}

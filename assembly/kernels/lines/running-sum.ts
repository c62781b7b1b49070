// Running sums that do not drift: float32 runs in float64, and float64 carries its rounding error along.
// A vector holds the sums of two lines.

class Running {
  /** -0 is the float that adding leaves every other as it is. */
  @inline static start<T>(isExclusive: bool): v128 {
    return i64x2.splat(isFloat<T>() && !isExclusive ? i64.MIN_VALUE : 0);
  }

  @inline static widen<T>(elements: v128): v128 {
    return sizeof<T>() == 4 ? f64x2.promote_low_f32x4(elements) : elements;
  }

  @inline static add<T>(sum: v128, term: v128): v128 {
    return isFloat<T>() ? f64x2.add(sum, term) : i64x2.add(sum, term);
  }

  @inline static isCompensated<T>(): bool {
    return isFloat<T>() && sizeof<T>() == 8;
  }

  /** Knuth's two-sum: exactly what `after` lost of `before` plus `term`. */
  @inline static lost(before: v128, term: v128, after: v128): v128 {
    const taken = f64x2.sub(after, before);
    return f64x2.add(f64x2.sub(before, f64x2.sub(after, taken)), f64x2.sub(term, taken));
  }

  @inline static result<T>(sum: v128, error: v128): v128 {
    if (sizeof<T>() == 4) return f32x4.demote_f64x2_zero(sum);
    // The error is NaN once the sum is infinite.
    else if (isFloat<T>())
      return v128.bitselect(f64x2.add(sum, error), sum, f64x2.gt(f64x2.abs(error), i32x4.splat(0)));
    else return sum;
  }
}

/** Scans `length` elements that are `step` bytes apart. `out` may be `source`. */
export function scanLine<T>(out: usize, source: usize, step: isize, length: u32, isExclusive: bool): void {
  let sum = Running.start<T>(isExclusive);
  let error = i32x4.splat(0);
  let before = sum;
  for (; length; length--, out += step, source += step) {
    const term = Running.widen<T>(v128.load_zero<T>(source));
    const next = Running.add<T>(sum, term);
    if (Running.isCompensated<T>()) error = f64x2.add(error, Running.lost(sum, term, next));
    sum = next;
    const after = Running.result<T>(sum, error);
    if (isExclusive) v128.store_lane<T>(out, before, 0);
    else v128.store_lane<T>(out, after, 0);
    before = after;
  }
}

/** Scans each of `cols` dense columns. `state` is scratch of 16 bytes for each, and one more. */
export function scanColumns<T>(
  out: usize,
  source: usize,
  rowStep: isize,
  rows: u32,
  cols: u32,
  isExclusive: bool,
  state: usize,
): void {
  const end = state + (cols << 4);
  for (let at = state; at < end; at += 32) {
    v128.store(at, Running.start<T>(isExclusive));
    v128.store(at, i32x4.splat(0), 16);
  }
  for (; rows; rows--, out += rowStep, source += rowStep) {
    for (let at = state, offset: usize = 0; at < end; at += 32, offset += 2 * sizeof<T>()) {
      const term = Running.widen<T>(sizeof<T>() == 4 ? v128.load64_zero(source + offset) : v128.load(source + offset));
      let sum = v128.load(at);
      let error = Running.isCompensated<T>() ? v128.load(at, 16) : sum;
      const nextSum = Running.add<T>(sum, term);
      const nextError = Running.isCompensated<T>() ? f64x2.add(error, Running.lost(sum, term, nextSum)) : nextSum;
      v128.store(at, nextSum);
      if (Running.isCompensated<T>()) v128.store(at, nextError, 16);
      if (!isExclusive) {
        sum = nextSum;
        error = nextError;
      }
      const result = Running.result<T>(sum, error);
      if (at + 16 == end) v128.store_lane<T>(out + offset, result, 0);
      else if (sizeof<T>() == 4) v128.store64_lane(out + offset, result, 0);
      else v128.store(out + offset, result);
    }
  }
}

// Products that cannot overflow or underflow: each is a pair of doubles, a fraction and a power of two.
import { EACH_ROW, Fold } from './fold';

/** Moves the magnitude of `value` to the power at `pair`, and returns the fraction. */
function takePower(pair: usize, value: f64): f64 {
  if (value == 0 || !isFinite(value)) return value;
  const isSubnormal = abs(value) < f64.MIN_NORMAL_VALUE;
  const bits = reinterpret<i64>(isSubnormal ? value * 18446744073709551616.0 : value);
  const power = ((bits >> 52) & 0x7ff) - 1023;
  store<f64>(pair, load<f64>(pair, 8) + <f64>(power - (isSubnormal ? 64 : 0)), 8);
  return reinterpret<f64>(bits - (power << 52));
}

/** The elements are doubles, or pairs if `Element` is v128. */
export function wideProduct<Element>(): Fold {
  return (out: usize, source: usize, rowStep: isize, rows: i32, cols: i32, above: i32, _setting: v128): void => {
    const byRows = above == EACH_ROW;
    const step = byRows ? sizeof<Element>() : rowStep;
    const lineStep = byRows ? rowStep : sizeof<Element>();
    for (let lines = byRows ? rows : cols; lines; lines--, out += 16, source += lineStep) {
      let fraction = above > 0 ? load<f64>(out) : 1.0;
      if (above <= 0) store<f64>(out, 0, 8);
      for (let left = byRows ? cols : rows, at = source; left; left--, at += step) {
        const factor = load<f64>(at);
        const product = fraction * factor;
        if (sizeof<Element>() == 16) store<f64>(out, load<f64>(out, 8) + load<f64>(at, 8), 8);
        if ((abs(product) >= f64.MIN_NORMAL_VALUE && abs(product) <= f64.MAX_VALUE) || fraction == 0)
          fraction = product;
        else fraction = takePower(out, fraction) * takePower(out, factor);
      }
      store<f64>(out, fraction);
    }
  };
}

export function valueOfPair(pair: usize): f64 {
  return NativeMath.scalbn(load<f64>(pair), <i32>min(max(load<f64>(pair, 8), -3000), 3000));
}

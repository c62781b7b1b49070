// NaN propagates, and -0 is less than 0. wasm's own min and max do the same, in twice the instructions on x86.
import { Less } from './comparison';

@final
@unmanaged
export class Minimum {
  @inline vector<T>(a: v128, b: v128): v128 {
    // pmin gives its first operand unless the second is less. NaN's bits and the sign of -0 both survive the `or`.
    if (isFloat<T>()) return v128.or(v128.pmin<T>(a, b), v128.pmin<T>(b, a));
    else if (sizeof<T>() < 8) return v128.min<T>(a, b);
    else return v128.bitselect(a, b, changetype<Less>(0).vector<T>(a, b));
  }
}

@final
@unmanaged
export class Maximum {
  @inline vector<T>(a: v128, b: v128): v128 {
    if (isFloat<T>()) {
      const first = v128.pmax<T>(a, b);
      const second = v128.pmax<T>(b, a);
      // They differ for NaN alone, and a mask of all ones is a NaN.
      return v128.or(v128.and(first, second), v128.ne<T>(first, second));
    } else if (sizeof<T>() < 8) return v128.max<T>(a, b);
    else return v128.bitselect(b, a, changetype<Less>(0).vector<T>(a, b));
  }
}

@final
@unmanaged
export class Clip {
  @inline vector<T>(x: v128, low: v128, high: v128): v128 {
    return changetype<Minimum>(0).vector<T>(changetype<Maximum>(0).vector<T>(x, low), high);
  }
}

/** `Clip` of floats to bounds that are not NaN, of which the upper is not -0. */
@final
@unmanaged
export class ClipToConstants {
  low: v128;
  high: v128;
  /** Adding 0 raises -0 to a lower bound of 0, which pmax does not. For other bounds this is -0, and changes nothing. */
  zero: v128;

  @inline vector<T>(x: v128): v128 {
    return v128.pmin<T>(v128.add<T>(v128.pmax<T>(x, this.low), this.zero), this.high);
  }
}

import { Simd } from '../simd';

@final
@unmanaged
export class Sum {
  @inline identity<T>(): T {
    return 0;
  }

  @inline prepare<_T>(a: v128, _setting: v128): v128 {
    return a;
  }

  @inline vector<T>(a: v128, b: v128): v128 {
    return v128.add<T>(a, b);
  }

  @inline conclude<_T>(a: v128, _setting: v128): v128 {
    return a;
  }
}

/** The sum of the elements times the setting, or of the squares of those. */
@final
@unmanaged
export class ScaledSum<Term extends SumTerm> {
  @inline identity<T>(): T {
    return 0;
  }

  @inline prepare<T>(a: v128, scale: v128): v128 {
    return changetype<Term>(0).of<T>(v128.mul<T>(a, scale));
  }

  @inline vector<T>(a: v128, b: v128): v128 {
    return v128.add<T>(a, b);
  }

  @inline conclude<_T>(a: v128, _scale: v128): v128 {
    return a;
  }
}

declare class SumTerm {
  of<T>(a: v128): v128;
}

@final
@unmanaged
export class Itself {
  @inline of<_T>(a: v128): v128 {
    return a;
  }
}

@final
@unmanaged
export class Square {
  @inline of<T>(a: v128): v128 {
    return v128.mul<T>(a, a);
  }
}

@final
@unmanaged
export class Product {
  @inline identity<T>(): T {
    return 1;
  }

  @inline prepare<_T>(a: v128, _setting: v128): v128 {
    return a;
  }

  @inline vector<T>(a: v128, b: v128): v128 {
    return Simd.mul<T>(a, b);
  }

  @inline conclude<_T>(a: v128, _setting: v128): v128 {
    return a;
  }
}

/**
 * The least element, after flipping the bits that the setting names. The right flips reverse the order, or give
 * unsigned integers the order of signed ones, so one kernel for each width finds every minimum and maximum.
 */
@final
@unmanaged
export class Least {
  @inline identity<T>(): T {
    if (isFloat<T>()) return <T>Infinity;
    else return <T>(u64.MAX_VALUE >> (65 - 8 * sizeof<T>()));
  }

  @inline prepare<_T>(a: v128, flips: v128): v128 {
    return v128.xor(a, flips);
  }

  @inline vector<T>(a: v128, b: v128): v128 {
    // pmin keeps its first operand on a NaN or a tie. Joining both orders keeps any NaN, and puts -0 below 0.
    if (isFloat<T>()) return v128.or(v128.pmin<T>(a, b), v128.pmin<T>(b, a));
    else if (sizeof<T>() == 8) return v128.bitselect(a, b, i64x2.lt_s(a, b));
    else return v128.min<T>(a, b);
  }

  @inline conclude<_T>(a: v128, flips: v128): v128 {
    return v128.xor(a, flips);
  }
}

/** The greatest float, or the setting if that is greater. It is quicker than `Least`, but may lose a NaN. */
@final
@unmanaged
export class Peak {
  @inline identity<T>(): T {
    return <T>(sizeof<T>() == 4 ? <f64>-f32.MAX_VALUE : -f64.MAX_VALUE);
  }

  @inline prepare<_T>(a: v128, _floor: v128): v128 {
    return a;
  }

  @inline vector<T>(a: v128, b: v128): v128 {
    return v128.pmax<T>(a, b);
  }

  @inline conclude<T>(a: v128, floor: v128): v128 {
    return v128.pmax<T>(a, floor);
  }
}

// Functions built on exp. The polynomials are minimax fits.
import { Exponential, Floats } from './exponential';
import { Simd } from './simd';

/** The rows of SINGLE and DOUBLE. */
enum Row {
  Two,
  /** From here on the function rounds to 1. */
  TanhReach,
  ErfReach,
  Quarter,
  /** erf(x) / x - 1 in x^2, up to 1, followed by the series for erfc beyond 1. */
  ErfSeries,
}

// biome-ignore format: a table
const SINGLE = memory.data<f32>([
  2, 10, 4, 0.25,
  0.12837917, -0.37612626, 0.112836, -0.026854444, 0.005189535, -0.00080208416, 7.889122e-5,
  -1.8496056, -2.6389585, -0.84322697, -0.04102587, 0.009025966, -0.0011504075,
]);

// biome-ignore format: a table
const DOUBLE = memory.data<f64>([
  2, 20, 6, 0.25,
  0.12837916709551256, -0.3761263890318355, 0.11283791670945251, -0.026866170643275986, 0.005223977607421991,
  -0.0008548325989642167, 0.00012055295319259971, -1.4924744645978657e-5, 1.6447517529421901e-6,
  -1.620917519981379e-7, 1.3722974749917902e-8, -7.801188543781267e-10,
  0.25539567631050575, 1.7087433896558273, 3.866531107879501, 5.054629185050602, 0.9556204540257089,
  -7.165400868508741, -3.4698960506319616, 16.088702632240736, 2.8531858921177027, -45.68867685917917,
  28.96499206267927, 111.61683757242685, -212.13339620547225,
]);

class Table {
  @inline static row<T>(which: Row): v128 {
    return Simd.constant<T>(sizeof<T>() == 4 ? SINGLE : DOUBLE, which);
  }
}

@final
@unmanaged
export class Exp {
  @inline vector<T>(x: v128): v128 {
    return Exponential.exp<T>(x);
  }
}

@final
@unmanaged
export class Log {
  @inline vector<T>(x: v128): v128 {
    return Exponential.log<T>(x);
  }
}

@final
@unmanaged
export class Tanh {
  @inline vector<T>(x: v128): v128 {
    const size = v128.pmin<T>(v128.abs<T>(x), Table.row<T>(Row.TanhReach));
    const grown = Exponential.expm1<T>(v128.add<T>(size, size));
    return Floats.withSignOf<T>(v128.div<T>(grown, v128.add<T>(grown, Table.row<T>(Row.Two))), x);
  }
}

@final
@unmanaged
export class Sigmoid {
  @inline vector<T>(x: v128): v128 {
    // e^-|x| cannot overflow, and keeps the tiny results of a very negative x.
    const one = Floats.one<T>();
    const decay = Exponential.exp<T>(v128.neg<T>(v128.abs<T>(x)));
    return v128.div<T>(v128.pmax<T>(decay, v128.and(one, v128.gt<T>(x, i32x4.splat(0)))), v128.add<T>(one, decay));
  }
}

@final
@unmanaged
export class Erf {
  @inline vector<T>(x: v128): v128 {
    const one = Floats.one<T>();
    const size = v128.pmin<T>(v128.abs<T>(x), Table.row<T>(Row.ErfReach));
    const square = v128.mul<T>(size, size);
    const series =
      sizeof<T>() == 4
        ? Floats.polynomial<T>(square, SINGLE, Row.ErfSeries, 7)
        : Floats.polynomial<T>(square, DOUBLE, Row.ErfSeries, 12);
    const near = v128.add<T>(v128.mul<T>(size, series), size);
    const far = v128.sub<T>(one, this.complement<T>(size, square));
    return Floats.withSignOf<T>(v128.bitselect(near, far, v128.lt<T>(size, one)), x);
  }

  /** erfc, from 1 up to the reach. */
  @inline private complement<T>(x: v128, square: v128): v128 {
    if (sizeof<T>() == 4) {
      // The series is for its logarithm, in x - 1.
      return Exponential.exp<T>(Floats.polynomial<T>(v128.sub<T>(x, Floats.one<T>()), SINGLE, Row.ErfSeries + 7, 6));
    } else {
      // The series is for its ratio to e^(-x^2), in 1 / (x + 2) - 1 / 4.
      const inverse = v128.div<T>(Floats.one<T>(), v128.add<T>(x, Table.row<T>(Row.Two)));
      const ratio = Floats.polynomial<T>(
        v128.sub<T>(inverse, Table.row<T>(Row.Quarter)),
        DOUBLE,
        Row.ErfSeries + 12,
        13,
      );
      return v128.mul<T>(ratio, Exponential.exp<T>(v128.neg<T>(square)));
    }
  }
}

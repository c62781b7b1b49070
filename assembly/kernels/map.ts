// The loops of all elementwise kernels. They see dense runs only: the iterator stages any other layout.
import { Simd, storePart } from './simd';

/**
 * Writes `count` results from as many elements of each input. It may read up to 64 bytes past an input, and `out` may
 * be one of the inputs. A kernel with one input takes the address of its constants, if any, as `b`.
 */
export type Kernel = (out: usize, a: usize, b: usize, c: usize, count: i32) => void;

/** Set by the iterator, on its own thread, around a call in which each input after the first is all one value. */
export let restIsUniform = false;

export function setRestIsUniform(isUniform: bool): void {
  restIsUniform = isUniform;
}

// An op is a `@final @unmanaged` class with an `@inline` method, called through `changetype`, which dispatches
// statically. A vector method sees as many elements as fit the wider of its input and output, in the low lanes.

export declare class UnaryOp {
  vector<T>(a: v128): v128;
}

export declare class BinaryOp {
  vector<T>(a: v128, b: v128): v128;
}

export declare class ScalarOp {
  scalar<T>(a: T, b: T): T;
}

export declare class ComplexOp {
  complex<T>(out: usize, aRe: T, aIm: T, bRe: T, bIm: T): void;
}

/** The op's fields, if it has any, are the constants at `b`. */
export function mapUnary<Op extends UnaryOp, In, Out>(): Kernel {
  return (out: usize, a: usize, b: usize, _c: usize, count: i32): void => {
    const lanes = 16 / (sizeof<In>() > sizeof<Out>() ? <i32>sizeof<In>() : <i32>sizeof<Out>());
    const step = lanes * sizeof<In>();
    const op = changetype<Op>(b);
    // V8 checks the stack on every turn of a loop, which costs as much as a cheap op.
    for (; count >= 4 * lanes; count -= 4 * lanes, out += 4 * lanes * sizeof<Out>(), a += 4 * step) {
      Simd.storeFour(
        out,
        op.vector<In>(v128.load(a)),
        op.vector<In>(v128.load(a, step)),
        op.vector<In>(v128.load(a, 2 * step)),
        op.vector<In>(v128.load(a, 3 * step)),
        lanes * sizeof<Out>(),
      );
    }
    // The tail is one more whole vector, stored in part, so that an op needs no scalar twin.
    while (true) {
      const result = op.vector<In>(v128.load(a));
      if (count < lanes) {
        if (count) storePart(out, result, count * sizeof<Out>());
        return;
      }
      Simd.storeLow(out, result, lanes * sizeof<Out>());
      out += lanes * sizeof<Out>();
      a += step;
      count -= lanes;
    }
  };
}

/** `Out` is no wider than `In`. */
export function mapBinary<Op extends BinaryOp, In, Out>(): Kernel {
  return (out: usize, a: usize, b: usize, _c: usize, count: i32): void => {
    const lanes = 16 / <i32>sizeof<In>();
    const op = changetype<Op>(0);
    if (restIsUniform) {
      const same = v128.load(b);
      for (; count >= 4 * lanes; count -= 4 * lanes, out += 4 * lanes * sizeof<Out>(), a += 64) {
        Simd.storeFour(
          out,
          op.vector<In>(v128.load(a), same),
          op.vector<In>(v128.load(a, 16), same),
          op.vector<In>(v128.load(a, 32), same),
          op.vector<In>(v128.load(a, 48), same),
          lanes * sizeof<Out>(),
        );
      }
    }
    for (; count >= 4 * lanes; count -= 4 * lanes, out += 4 * lanes * sizeof<Out>(), a += 64, b += 64) {
      Simd.storeFour(
        out,
        op.vector<In>(v128.load(a), v128.load(b)),
        op.vector<In>(v128.load(a, 16), v128.load(b, 16)),
        op.vector<In>(v128.load(a, 32), v128.load(b, 32)),
        op.vector<In>(v128.load(a, 48), v128.load(b, 48)),
        lanes * sizeof<Out>(),
      );
    }
    while (true) {
      const result = op.vector<In>(v128.load(a), v128.load(b));
      if (count < lanes) {
        if (count) storePart(out, result, count * sizeof<Out>());
        return;
      }
      Simd.storeLow(out, result, lanes * sizeof<Out>());
      out += lanes * sizeof<Out>();
      a += 16;
      b += 16;
      count -= lanes;
    }
  };
}

/** For binary ops that SIMD cannot do. */
export function mapScalars<Op extends ScalarOp, T>(): Kernel {
  return (out: usize, a: usize, b: usize, _c: usize, count: i32): void => {
    for (let at: usize = 0, end = <usize>count * sizeof<T>(); at < end; at += sizeof<T>()) {
      store<T>(out + at, changetype<Op>(0).scalar<T>(load<T>(a + at), load<T>(b + at)));
    }
  };
}

export function mapComplex<Op extends ComplexOp, T>(): Kernel {
  return (out: usize, a: usize, b: usize, _c: usize, count: i32): void => {
    for (let at: usize = 0, end = <usize>count * 2 * sizeof<T>(); at < end; at += 2 * sizeof<T>()) {
      const x = a + at;
      const y = b + at;
      changetype<Op>(0).complex<T>(out + at, load<T>(x), load<T>(x, sizeof<T>()), load<T>(y), load<T>(y, sizeof<T>()));
    }
  };
}

/** For complex ops that treat the two parts alike. */
export function mapParts<Op extends BinaryOp, T>(): Kernel {
  return (out: usize, a: usize, b: usize, c: usize, count: i32): void => {
    const kernel = mapBinary<Op, T, T>();
    kernel(out, a, b, c, 2 * count);
  };
}

// The loops of all elementwise kernels. They see dense runs only: the iterator stages any other layout.
import { Simd, storePart } from './simd';

/**
 * Writes `count` results from as many elements of each input. It may read up to 16 bytes past an input, and `out` may
 * be one of the inputs. A kernel with one input takes the address of its constants, if any, as `b`.
 */
export type Kernel = (out: usize, a: usize, b: usize, c: usize, count: i32) => void;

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
    const lanes = 16 / max<i32>(sizeof<In>(), sizeof<Out>());
    // The tail is one more whole vector, stored in part, so that an op needs no scalar twin.
    while (true) {
      const result = changetype<Op>(b).vector<In>(v128.load(a));
      if (count < lanes) {
        if (count) storePart(out, result, count * sizeof<Out>());
        return;
      }
      Simd.storeLow(out, result, lanes * sizeof<Out>());
      out += lanes * sizeof<Out>();
      a += lanes * sizeof<In>();
      count -= lanes;
    }
  };
}

/** `Out` is no wider than `In`. */
export function mapBinary<Op extends BinaryOp, In, Out>(): Kernel {
  return (out: usize, a: usize, b: usize, _c: usize, count: i32): void => {
    const lanes = 16 / <i32>sizeof<In>();
    while (true) {
      const result = changetype<Op>(0).vector<In>(v128.load(a), v128.load(b));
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

import { Simd } from '../simd';

@final
@unmanaged
export class Add {
  @inline vector<T>(a: v128, b: v128): v128 {
    return v128.add<T>(a, b);
  }
}

@final
@unmanaged
export class Sub {
  @inline vector<T>(a: v128, b: v128): v128 {
    return v128.sub<T>(a, b);
  }
}

@final
@unmanaged
export class Mul {
  @inline vector<T>(a: v128, b: v128): v128 {
    return Simd.mul<T>(a, b);
  }

  @inline complex<T>(out: usize, aRe: T, aIm: T, bRe: T, bIm: T): void {
    store<T>(out, aRe * bRe - aIm * bIm);
    store<T>(out, aRe * bIm + aIm * bRe, sizeof<T>());
  }
}

@final
@unmanaged
export class Div {
  @inline vector<T>(a: v128, b: v128): v128 {
    return v128.div<T>(a, b);
  }

  /** Smith's method, which squares nothing and so does not overflow early. */
  @inline complex<T>(out: usize, aRe: T, aIm: T, bRe: T, bIm: T): void {
    if (bRe == 0 && bIm == 0) {
      store<T>(out, aRe / abs(bRe));
      store<T>(out, aIm / abs(bRe), sizeof<T>());
    } else if (abs(bRe) >= abs(bIm)) {
      const ratio = bIm / bRe;
      const scale = bRe + bIm * ratio;
      store<T>(out, (aRe + aIm * ratio) / scale);
      store<T>(out, (aIm - aRe * ratio) / scale, sizeof<T>());
    } else {
      const ratio = bRe / bIm;
      const scale = bIm + bRe * ratio;
      store<T>(out, (aRe * ratio + aIm) / scale);
      store<T>(out, (aIm * ratio - aRe) / scale, sizeof<T>());
    }
  }
}

@final
@unmanaged
export class Sum {
  @inline identity<T>(): T {
    return 0;
  }

  @inline prepare<_T>(a: v128): v128 {
    return a;
  }

  @inline vector<T>(a: v128, b: v128): v128 {
    return v128.add<T>(a, b);
  }
}

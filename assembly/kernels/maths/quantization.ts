// These stay in floats: the conversion to the result's dtype saturates.

@final
@unmanaged
export class QuantizeToInteger {
  @inline vector<T>(x: v128, scale: v128, zeroPoint: v128): v128 {
    return v128.add<T>(v128.nearest<T>(v128.div<T>(x, scale)), zeroPoint);
  }
}

@final
@unmanaged
export class QuantizeToFloat {
  @inline vector<T>(x: v128, scale: v128, zeroPoint: v128): v128 {
    // Adding a zero point of 0 would lose the sign of -0.
    return v128.sub<T>(v128.div<T>(x, scale), v128.sub<T>(i32x4.splat(0), zeroPoint));
  }
}

@final
@unmanaged
export class Dequantize {
  @inline vector<T>(x: v128, scale: v128, zeroPoint: v128): v128 {
    return v128.mul<T>(v128.sub<T>(x, zeroPoint), scale);
  }
}

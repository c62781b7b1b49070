// The first of each is the default.

export enum ResizeMode {
  Nearest,
  Linear,
  Cubic,
}

export enum CoordinateMode {
  HalfPixel,
  PytorchHalfPixel,
  AlignCorners,
  Asymmetric,
}

export enum NearestMode {
  RoundPreferFloor,
  RoundPreferCeil,
  Floor,
  Ceil,
}

export enum Fit {
  Stretch,
  Crop,
  Letterbox,
}

/** In the order of a type's number slots. */
export enum NumberOp {
  Add,
  Sub,
  Mul,
  Div,
  Mod,
  Pow,
}

/** The kind of JS value that stands for an object. */
export enum Form {
  Reference,
  Null,
  Boolean,
  BigInt,
  Number,
  Complex,
  String,
  Bytes,
  Tensor,
  Array,
  Map,
  Set,
}

export const DIGIT_BITS = 30;
/** An int has at most this many digits, which makes some 31 million bits. */
export const MAX_INT_DIGITS = 1 << 20;

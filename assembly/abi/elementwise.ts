export enum Unary {
  Neg,
  Abs,
  Relu,
  Sign,
  Floor,
  Ceil,
  Round,
  // From here on, integers are taken as float32.
  Sqrt,
  Reciprocal,
  Exp,
  Log,
  Tanh,
  Sigmoid,
  Erf,
  // From here on, the result is bool.
  IsNaN,
  IsInf,
}

export enum Comparison {
  Eq,
  Ne,
  Lt,
  Le,
  Gt,
  Ge,
}

export enum Logic {
  And,
  Or,
  Xor,
}

export enum Reduction {
  Sum,
  Mean,
  Prod,
  Min,
  Max,
  Norm,
  Any,
  All,
}

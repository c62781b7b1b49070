export enum Arithmetic {
  Add,
  Sub,
  Mul,
}

export enum PadMode {
  Constant,
  Edge,
  Reflect,
  Wrap,
}

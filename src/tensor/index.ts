import './families.js';

export { allclose, type CloseOptions } from './allclose.js';
export type { ModOptions } from './arithmetic.js';
export { concat, type Indices, type PadOptions, stack } from './assembling.js';
export { where } from './comparisons.js';
export {
  arange,
  empty,
  fromBytes,
  full,
  ones,
  type RandomOptions,
  random,
  type TensorData,
  tensor,
  zeros,
} from './constructors.js';
export type { CastOptions } from './copies.js';
export { fromImage, type ImageOptions, type Pixels, type SharpPixels } from './image.js';
export type { CumsumOptions } from './lines.js';
export { type NmsOptions, nms } from './nms.js';
export type { Operand, OutOption } from './operands.js';
export type { SortOptions, TopK, TopKOptions, Unique, UniqueOptions } from './ordering.js';
export type { DequantizeOptions, QuantizeOptions } from './quantization.js';
export type { ArgOptions, ReduceOptions } from './reductions.js';
export type { ResizeOptions } from './resize.js';
export { Tensor } from './tensor.js';
export type { SliceSpec } from './views.js';

// `Tensor`'s operations live in one class for each family. This joins them to it.
import type { DType } from '../runtime/dtypes.js';
import { ArithmeticMethods } from './arithmetic.js';
import { CopyMethods } from './copies.js';
import { ReductionMethods } from './reductions.js';
import { Tensor } from './tensor.js';
import { ViewMethods } from './views.js';

export interface Families<D extends DType>
  extends ArithmeticMethods<D>,
    CopyMethods<D>,
    ReductionMethods<D>,
    ViewMethods<D> {}

// biome-ignore format: a line for each family
const FAMILIES = [
  ArithmeticMethods,
  CopyMethods,
  ReductionMethods,
  ViewMethods,
];

for (const { prototype } of FAMILIES) {
  const { constructor: _, ...methods } = Object.getOwnPropertyDescriptors(prototype);
  Object.defineProperties(Tensor.prototype, methods);
}

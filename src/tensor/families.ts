// `Tensor`'s operations live in one class for each family. This joins them to it.
import type { DType } from '../runtime/dtypes.js';
import { ArithmeticMethods } from './arithmetic.js';
import { AssemblingMethods } from './assembling.js';
import { ComparisonMethods } from './comparisons.js';
import { CopyMethods } from './copies.js';
import { LineMethods } from './lines.js';
import { MathsMethods } from './maths.js';
import { MatmulMethods } from './matmul.js';
import { OrderingMethods } from './ordering.js';
import { QuantizationMethods } from './quantization.js';
import { ReductionMethods } from './reductions.js';
import { ResizeMethods } from './resize.js';
import { Tensor } from './tensor.js';
import { ViewMethods } from './views.js';

export interface Families<D extends DType>
  extends ArithmeticMethods<D>,
    ComparisonMethods,
    AssemblingMethods<D>,
    CopyMethods<D>,
    OrderingMethods<D>,
    MathsMethods<D>,
    QuantizationMethods,
    LineMethods<D>,
    MatmulMethods<D>,
    ReductionMethods<D>,
    ResizeMethods<D>,
    ViewMethods<D> {}

// biome-ignore format: a line for each family
const FAMILIES = [
  ArithmeticMethods,
  ComparisonMethods,
  AssemblingMethods,
  CopyMethods,
  OrderingMethods,
  MathsMethods,
  QuantizationMethods,
  LineMethods,
  MatmulMethods,
  ReductionMethods,
  ResizeMethods,
  ViewMethods,
];

for (const { prototype } of FAMILIES) {
  const { constructor: _, ...methods } = Object.getOwnPropertyDescriptors(prototype);
  Object.defineProperties(Tensor.prototype, methods);
}

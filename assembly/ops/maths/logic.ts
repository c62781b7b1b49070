// Operations on truth values. Any real element but 0 is true.
import { DType } from '../../abi/dtypes';
import { Logic } from '../../abi/elementwise';
import { requireReal, sizeOf } from '../../dtype/dtype';
import { Kernel, mapBinary, mapUnary } from '../../kernels/map';
import { And, Not, Or, Xor } from '../../kernels/maths/comparison';
import { mapTernary, Select } from '../../kernels/maths/ternary';
import { commonType } from '../../tensor/scalars';
import { retainStrings } from '../../tensor/strings';
import { Tensor } from '../../tensor/tensor';
import { adopted } from '../copy';
import { elementwise } from '../elementwise';
import { deliver } from '../results';

export function logic(op: Logic, a: Tensor, b: Tensor, out: Tensor | null): Tensor {
  requireReal(a.dtype);
  requireReal(b.dtype);
  const kernel =
    op == Logic.And ? mapBinary<And, u8, u8>() : op == Logic.Or ? mapBinary<Or, u8, u8>() : mapBinary<Xor, u8, u8>();
  return deliver(elementwise(kernel).input(a, DType.Bool).input(b, DType.Bool).run(DType.Bool, DType.Bool, out), out);
}

export function logicalNot(x: Tensor, out: Tensor | null): Tensor {
  requireReal(x.dtype);
  return deliver(elementwise(mapUnary<Not, u8, u8>()).input(x, DType.Bool).run(DType.Bool, DType.Bool, out), out);
}

function selectKernel(size: i32): Kernel {
  if (size == 16) return mapTernary<Select, u8, v128>();
  if (size <= 2) return size == 1 ? mapTernary<Select, u8, u8>() : mapTernary<Select, u8, u16>();
  return size == 4 ? mapTernary<Select, u8, u32>() : mapTernary<Select, u8, u64>();
}

export function where(condition: Tensor, a: Tensor, b: Tensor, out: Tensor | null): Tensor {
  requireReal(condition.dtype);
  const dtype = commonType(a, b);
  a = adopted(a, dtype);
  b = adopted(b, dtype);
  // The kernel copies references without counting them, so it must not overwrite those in `out`.
  const result = elementwise(selectKernel(sizeOf(dtype)))
    .input(condition, DType.Bool)
    .input(a, dtype)
    .input(b, dtype)
    .run(dtype, dtype, dtype == DType.String ? null : out);
  if (dtype == DType.String) retainStrings(result);
  return deliver(result, out);
}

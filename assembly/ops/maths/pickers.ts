// From an op class and a compute dtype to a kernel, for the choices that several operations make.
import { DType } from '../../abi/dtypes';
import { visitType } from '../../dtype/dtype';
import { BinaryOp, Kernel, mapBinary, mapUnary, UnaryOp } from '../../kernels/map';

@final
@unmanaged
class BinaryKernels<Op extends BinaryOp> {
  visit<T>(): Kernel {
    return mapBinary<Op, T, T>();
  }
}

export function binaryKernel<Op extends BinaryOp>(as: DType): Kernel {
  return visitType<BinaryKernels<Op>, Kernel>(as);
}

export function floatKernel<Op extends UnaryOp>(as: DType): Kernel {
  return as == DType.Float32 ? mapUnary<Op, f32, f32>() : mapUnary<Op, f64, f64>();
}

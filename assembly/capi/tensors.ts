// The life of a tensor under the C API.
import { DType } from '../abi/dtypes';
import { ErrorCode } from '../abi/errors';
import { fail } from '../host';
import { Owner } from '../object/buffer';
import { Handles } from '../object/handles';
import { IMMORTAL, retain, tensorType } from '../object/object';
import { hold, keepLastHeld } from '../object/temporaries';
import { endByte, lowestByte } from '../tensor/layout';
import { shapeArgument } from '../tensor/shape';
import { Flag, newTensor, Tensor } from '../tensor/tensor';
import { checkHasRawBytes } from '../tensor/wrappers';
import { checkAligned, checkCallerOwns, RawData } from './ownership';

/** Borrowed. */
export function tensorOf(handle: f64): Tensor {
  return Handles.lookUp<Tensor>(handle, tensorType);
}

/** Refuses a tensor whose setters left it describing data that it does not have. */
export function checkUsable(tensor: Tensor): Tensor {
  if (!tensor.dtype)
    fail(ErrorCode.UNSUPPORTED_DTYPE, 'the tensor has no data type yet; call omTensorSetDataType first');
  if (!tensor.count) return tensor;
  const buffer = tensor.buffer;
  if (!buffer) {
    fail(ErrorCode.OUT_OF_BOUNDS, 'the tensor has no data yet; call omTensorSetDataPtr first');
  } else if (lowestByte(tensor) < <f64>buffer.data || endByte(tensor) > <f64>(buffer.data + buffer.size)) {
    fail(
      ErrorCode.OUT_OF_BOUNDS,
      'shape {shape} with its strides and dtype reaches from byte {n} to {n} of a block of {n}; set ones that fit',
      tensor.shape,
      lowestByte(tensor) - <f64>buffer.data,
      endByte(tensor) - <f64>buffer.data,
      buffer.size,
    );
  }
  checkAligned(tensor.data, tensor.dtype);
  return tensor;
}

export function handleOf(tensor: Tensor): f64 {
  if (!tensor.handleSlot) {
    Handles.prepare();
    tensor.handleSlot = Handles.open(tensor);
  }
  return Handles.of(tensor.handleSlot);
}

/** Adds a reference of the C API's. */
export function retainForC(tensor: Tensor): f64 {
  if (tensor.refcount >= IMMORTAL)
    fail(ErrorCode.INVALID_ARGUMENT, 'the tensor already has 2^30 references; destroy some');
  const handle = handleOf(tensor);
  tensor.flags |= Flag.KnownToC;
  tensor.cReferences++;
  retain(tensor);
  return handle;
}

class Births {
  /** Makes the reference that was held last the C API's, after `Handles.prepare`. */
  @inline static handOver(tensor: Tensor): f64 {
    keepLastHeld();
    const slot = Handles.open(tensor);
    tensor.handleSlot = slot;
    tensor.cReferences = 1;
    return Handles.of(slot);
  }
}

/** The shape is the shape argument. */
export function createOver(address: usize, dtype: DType, owning: bool): f64 {
  const shape = shapeArgument();
  Handles.prepare();
  const tensor = hold(Tensor.allocate(shape.rank, dtype, Flag.Dense | Flag.KnownToC | (i32(owning) * Flag.Owning)));
  const count = tensor.layOutDensely(shape);
  if (address) {
    const buffer = RawData.holding(address, dtype, count);
    if (!owning) {
      buffer.refcount++;
    } else {
      checkCallerOwns(buffer, address);
      buffer.owner = <u8>Owner.Tensor;
    }
    tensor.buffer = buffer;
    tensor.data = address;
    tensor.allocated = address;
  } else {
    checkHasRawBytes(dtype);
  }
  return Births.handOver(tensor);
}

export function createEmpty(dtype: DType): f64 {
  Handles.prepare();
  const tensor = newTensor(shapeArgument(), dtype);
  tensor.flags |= Flag.KnownToC;
  return Births.handOver(tensor);
}

export function createUntyped(rank: i32): f64 {
  Handles.prepare();
  const tensor = hold(Tensor.allocate(rank, DType.Undefined, Flag.KnownToC));
  for (let axis = 0; axis < rank; axis++) tensor.setAxis(axis, 0, 0);
  return Births.handOver(tensor.settle());
}

export function failNotDestroyable(tensor: Tensor): void {
  const handle = Handles.of(tensor.handleSlot);
  if (tensor.has(Flag.KnownToC)) fail(ErrorCode.USE_AFTER_FREE, 'handle {n} was already destroyed', handle);
  fail(
    ErrorCode.INVALID_ARGUMENT,
    'handle {n} is borrowed from a Tensor; dispose that, or call omTensorRetain first',
    handle,
  );
}

export function destroy(handle: f64): void {
  const tensor = Handles.lookUp<Tensor>(handle, tensorType);
  if (!tensor.cReferences) {
    failNotDestroyable(tensor);
    unreachable();
  }
  tensor.cReferences--;
  if (!--tensor.refcount) tensor.dealloc();
}

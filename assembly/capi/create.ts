// The C API's constructors. Each has a general form, which reads the shape argument, and one for ranks up to 4,
// which gets the dimensions in registers and leaves anything unusual, every error included, to the general form.
import { DType } from '../abi/dtypes';
import { Buffer, Owner } from '../object/buffer';
import { Spares } from '../object/spares';
import { hold, keepLastHeld } from '../object/temporaries';
import { shapeArgument } from '../tensor/shape';
import { Flag, newTensor, Tensor } from '../tensor/tensor';
import { checkHasRawBytes } from '../tensor/wrappers';
import { checkCallerOwns, checkView, RawData } from './ownership';
import { handleOf } from './tensors';

const NEW_IN_C = Flag.Dense | Flag.KnownToC;

/** Makes a new reference the C API's. */
function handOver(tensor: Tensor): f64 {
  tensor.cReferences = 1;
  return handleOf(tensor);
}

export function createOver(address: usize, dtype: DType, owning: bool): f64 {
  const rank = shapeArgument().rank;
  const tensor = Tensor.draft(rank);
  const count = tensor.layOutDensely(shapeArgument());
  checkHasRawBytes(dtype);
  const buffer = address ? checkView(address, dtype, count) : null;
  if (buffer && owning) {
    checkCallerOwns(buffer, address);
    buffer.owner = <u8>Owner.Tensor;
  } else if (buffer) {
    buffer.refcount++;
  }
  return handOver(tensor.make(rank, dtype, NEW_IN_C | (owning ? Flag.Owning : 0), buffer, address));
}

export function createEmpty(dtype: DType): f64 {
  const tensor = newTensor(shapeArgument(), dtype);
  keepLastHeld();
  tensor.flags |= Flag.KnownToC;
  return handOver(tensor);
}

export function createUntyped(rank: i32): f64 {
  const tensor = Tensor.allocate(rank, DType.Undefined, Flag.KnownToC);
  for (let axis = 0; axis < rank; axis++) tensor.setAxis(axis, 0, 0);
  return handOver(tensor.settle());
}

/** What the forms below return when they decline. No handle is 0. */
const DECLINED = 0.0;

class LowRank {
  /** Lays a spare out, and says whether its shape is small enough. */
  @inline static layOut(tensor: Tensor, rank: i32, a: u32, b: u32, c: u32, d: u32): bool {
    let stride: u64 = 1;
    if (rank > 3) stride = tensor.placeAxis(rank, 3, d, stride);
    if (rank > 2) stride = tensor.placeAxis(rank, 2, c, stride);
    let widest = stride;
    if (rank > 1) stride = tensor.placeAxis(rank, 1, b, stride);
    widest |= stride;
    if (rank > 0) stride = tensor.placeAxis(rank, 0, a, stride);
    tensor.count = <u32>stride;
    return !((widest | stride) >> 32);
  }
}

/** `form` is `rank << 8 | dtype`. */
export function createLowRankOver(address: usize, form: i32, a: u32, b: u32, c: u32, d: u32): f64 {
  const rank = form >> 8;
  const dtype: DType = form & 0xff;
  const tensor = changetype<Tensor>(Spares.peek(rank));
  if (!changetype<usize>(tensor)) return DECLINED;
  if (!LowRank.layOut(tensor, rank, a, b, c, d)) return DECLINED;
  const buffer = Buffer.blockNear(address);
  if (!buffer.holds(address)) return DECLINED;
  if (!RawData.fits(buffer, address, dtype, tensor.count)) return DECLINED;
  buffer.refcount++;
  return handOver(tensor.make(rank, dtype, NEW_IN_C, buffer, address));
}

export function createLowRankEmpty(form: i32, a: u32, b: u32, c: u32, d: u32): f64 {
  const rank = form >> 8;
  const tensor = changetype<Tensor>(Spares.peek(rank));
  if (!changetype<usize>(tensor)) return DECLINED;
  if (!LowRank.layOut(tensor, rank, a, b, c, d)) return DECLINED;
  hold(tensor.make(rank, form & 0xff, NEW_IN_C | Flag.Owning, null, 0)).takeNewBuffer(form & 0xff, tensor.count);
  keepLastHeld();
  return handOver(tensor);
}

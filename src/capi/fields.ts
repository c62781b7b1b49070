// As in C, a null tensor reads as 0 or null and ignores setters. Setters throw READ_ONLY while a `Tensor` holds the object.
import { type Integers, passNumbers, passShape, readFlag, readIntegers, readShape } from '../runtime/arguments.js';
import { shapeOf, stridesOf } from '../runtime/contents.js';
import { enter } from '../runtime/errors.js';
import { type OMTensor, tensorOfHandle } from '../runtime/handles.js';
import { wasm } from '../runtime/wasm.js';
import { getDataTypeSize, readAddress, readDataType } from './memory.js';

/** The address of the first element, borrowed. From now on the garbage collector leaves the tensor alone. */
export function omTensorGetDataPtr(t: OMTensor | null): number {
  enter('omTensorGetDataPtr');
  return t === null ? 0 : wasm.exposePointer(tensorOfHandle(t), false) >>> 0;
}

/** The address that the data's owner frees. From now on the garbage collector leaves the tensor alone. */
export function omTensorGetAllocatedPtr(t: OMTensor | null): number {
  enter('omTensorGetAllocatedPtr');
  return t === null ? 0 : wasm.exposePointer(tensorOfHandle(t), true) >>> 0;
}

/**
 * Points the tensor at other data, freeing the old data if it owned that. If `owning`, it takes the new block over
 * from the caller. An `alignedPtr` of 0 means `allocatedPtr`.
 */
export function omTensorSetDataPtr(
  t: OMTensor | null,
  owning: boolean | number,
  allocatedPtr: number | null,
  alignedPtr: number | null = 0,
): void {
  enter('omTensorSetDataPtr');
  if (t === null) return;
  const allocated = readAddress(allocatedPtr, 'allocatedPtr');
  const aligned = readAddress(alignedPtr, 'alignedPtr');
  wasm.setDataPointer(tensorOfHandle(t), readFlag(owning, 'owning'), allocated, aligned);
}

/** A copy of the dimensions. */
export function omTensorGetShape(t: OMTensor): number[];
export function omTensorGetShape(t: OMTensor | null): number[] | null;
export function omTensorGetShape(t: OMTensor | null): number[] | null {
  enter('omTensorGetShape');
  return t === null ? null : shapeOf(tensorOfHandle(t));
}

/** Copies in one dimension for each axis. The strides stay as they are. */
export function omTensorSetShape(t: OMTensor | null, shape: Integers): void {
  enter('omTensorSetShape');
  if (t === null) return;
  const dims = readShape(shape);
  wasm.setShape(tensorOfHandle(t), passShape(dims));
}

/** A copy of the strides, in elements. */
export function omTensorGetStrides(t: OMTensor): number[];
export function omTensorGetStrides(t: OMTensor | null): number[] | null;
export function omTensorGetStrides(t: OMTensor | null): number[] | null {
  enter('omTensorGetStrides');
  return t === null ? null : stridesOf(tensorOfHandle(t));
}

function setStrides(t: OMTensor | null, strides: Integers, areInBytes: boolean): void {
  if (t === null) return;
  const steps = readIntegers(strides, 'strides');
  wasm.setStrides(tensorOfHandle(t), passNumbers(steps), areInBytes);
}

/** Copies in one stride for each axis, in elements. Zero and negative strides are allowed. */
export function omTensorSetStrides(t: OMTensor | null, strides: Integers): void {
  enter('omTensorSetStrides');
  setStrides(t, strides, false);
}

/** As `omTensorSetStrides`, in bytes as NumPy counts them. Each must be a whole number of elements. */
export function omTensorSetStridesWithPyArrayStrides(t: OMTensor | null, stridesInBytes: Integers): void {
  enter('omTensorSetStridesWithPyArrayStrides');
  setStrides(t, stridesInBytes, true);
}

/** One of the `ONNX_TYPE_` constants. */
export function omTensorGetDataType(t: OMTensor | null): number {
  enter('omTensorGetDataType');
  return t === null ? 0 : wasm.dtypeOf(tensorOfHandle(t));
}

/** Relabels the data, converting nothing. Strings cannot be relabelled, nor anything else as strings. */
export function omTensorSetDataType(t: OMTensor | null, dtype: number): void {
  enter('omTensorSetDataType');
  if (t !== null) wasm.setDataType(tensorOfHandle(t), dtype === 0 ? 0 : readDataType(dtype).code);
}

/** The number of elements times their size. */
export function omTensorGetBufferSize(t: OMTensor | null): number {
  enter('omTensorGetBufferSize');
  if (t === null) return 0;
  const tensor = tensorOfHandle(t);
  return wasm.countOf(tensor) * getDataTypeSize(wasm.dtypeOf(tensor));
}

/** The number of axes. */
export function omTensorGetRank(t: OMTensor | null): number {
  enter('omTensorGetRank');
  return t === null ? 0 : wasm.rankOf(tensorOfHandle(t));
}

/** The product of the dimensions, whatever the strides. */
export function omTensorGetNumElems(t: OMTensor | null): number {
  enter('omTensorGetNumElems');
  return t === null ? 0 : wasm.countOf(tensorOfHandle(t));
}

/** 1 if destroying the tensor frees its data, and otherwise 0. */
export function omTensorGetOwning(t: OMTensor | null): number {
  enter('omTensorGetOwning');
  return t === null ? 0 : wasm.isOwning(tensorOfHandle(t));
}

/** Hands the data from the caller to the tensor, or back: the caller then frees `omTensorGetAllocatedPtr(t)`. */
export function omTensorSetOwning(t: OMTensor | null, owning: boolean | number): void {
  enter('omTensorSetOwning');
  if (t !== null) wasm.setOwning(tensorOfHandle(t), readFlag(owning, 'owning'));
}

/** All references to the tensor: the C API's, and those of `Tensor`s, lists and other objects. */
export function omTensorGetRefCount(t: OMTensor | null): number {
  enter('omTensorGetRefCount');
  return t === null ? 0 : wasm.referenceCountOf(tensorOfHandle(t));
}

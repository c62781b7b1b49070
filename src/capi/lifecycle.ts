import { MAX_RANK } from '../../assembly/abi/limits.js';
import { type Integers, passShape, readCount, readFlag, readShape, shapeWords } from '../runtime/arguments.js';
import { type DTypeInfo, dtypeOfArray, type Scalar, type TypedArray } from '../runtime/dtypes.js';
import { describe, enter, fail, failArgument } from '../runtime/errors.js';
import { type OMTensor, readHandle, tensorOfHandle } from '../runtime/handles.js';
import { isOverHeap } from '../runtime/memory.js';
import { wasm } from '../runtime/wasm.js';
import { pointerOf } from '../tensor/tensor.js';
import { checkRawCount, fromData, suits } from '../tensor/transfer.js';
import { readAddress, readDataType } from './memory.js';

/** An address or a typed array over the runtime's memory, which is shared; or any other array, which is copied. */
export type CData = number | null | TypedArray | ArrayLike<Scalar>;

function readRankedShape(shape: unknown, rank: unknown): number[] {
  const dims = shape === null ? [] : readShape(shape);
  if (readCount(rank, 'rank') !== dims.length) {
    fail('INVALID_ARGUMENT', `rank ${rank} disagrees with shape ${describe(dims)}; pass ${dims.length}`);
  }
  return dims;
}

/** `passShape(readRankedShape(…))`, without the copy for a plain array: that would double the time to create. */
function passRankedShape(shape: Integers | null, rank: number | bigint): void {
  if (Array.isArray(shape) && shape.length === rank && rank <= MAX_RANK) {
    // No other call leaves this rank, so it shows whether a getter of the array passed a shape of its own.
    shapeWords[0] = MAX_RANK + 1;
    let axis = 0;
    for (; axis < rank; axis++) {
      const dim = shape[axis];
      if (typeof dim !== 'number' || dim >>> 0 !== dim) break;
      shapeWords[axis + 1] = dim;
    }
    if (axis === rank && shapeWords[0] > MAX_RANK) {
      shapeWords[0] = rank;
      return;
    }
  }
  passShape(readRankedShape(shape, rank));
}

function createFromArray(data: unknown, dims: number[], dtype: DTypeInfo, owning: boolean): number {
  const own = dtypeOfArray(data);
  if (own) {
    const array = data as TypedArray;
    if (!suits(own, dtype)) {
      const suitable =
        dtype.name === 'string' ? 'an array of strings' : `a ${dtype.array.name}, or a plain array of values`;
      fail('INVALID_ARGUMENT', `an array of ${own.name} does not suit ${dtype.name}; pass ${suitable}`);
    }
    checkRawCount(array, dims, dtype);
    if (isOverHeap(array)) {
      const address = array.byteOffset;
      passShape(dims);
      return wasm.createOver(address, dtype.code, owning);
    }
  } else if (!Array.isArray(data)) {
    failArgument('data', 'an address, a typed array or an array', data);
  }
  const copy = fromData(data, dims, dtype);
  try {
    return wasm.retainForC(pointerOf(copy));
  } finally {
    copy.dispose();
  }
}

function create(data: CData, shape: Integers | null, rank: number | bigint, dtype: number, owning: boolean): OMTensor {
  const type = readDataType(dtype);
  if (typeof data !== 'number' && data !== null) {
    return createFromArray(data, readRankedShape(shape, rank), type, owning) as OMTensor;
  }
  passRankedShape(shape, rank);
  return wasm.createOver(readAddress(data, 'data'), type.code, owning) as OMTensor;
}

/**
 * A tensor over `data`, which stays the caller's to free; if `data` had to be copied, the tensor owns the copy.
 * The caller destroys the tensor.
 */
export function omTensorCreate(data: CData, shape: Integers | null, rank: number | bigint, dtype: number): OMTensor {
  enter('omTensorCreate');
  return create(data, shape, rank, dtype, false);
}

/** As `omTensorCreate`. If `owning`, the tensor takes the block over from the caller and frees it when destroyed. */
export function omTensorCreateWithOwnership(
  data: CData,
  shape: Integers | null,
  rank: number | bigint,
  dtype: number,
  owning: boolean | number,
): OMTensor {
  enter('omTensorCreateWithOwnership');
  return create(data, shape, rank, dtype, readFlag(owning, 'owning'));
}

/** A tensor that owns new data with unspecified contents. The caller destroys it. */
export function omTensorCreateEmpty(shape: Integers | null, rank: number | bigint, dtype: number): OMTensor {
  enter('omTensorCreateEmpty');
  const { code } = readDataType(dtype);
  passRankedShape(shape, rank);
  return wasm.createEmpty(code) as OMTensor;
}

/** A tensor with no dtype or data and dimensions of 0, for the setters to complete. The caller destroys it. */
export function omTensorCreateUntyped(rank: number | bigint): OMTensor {
  enter('omTensorCreateUntyped');
  const axes = readCount(rank, 'rank');
  return wasm.createUntyped(axes <= MAX_RANK ? axes : failArgument('rank', `at most ${MAX_RANK}`, rank)) as OMTensor;
}

/** Gives up one reference of the caller's. With the last reference go the tensor and any data that it owns. */
export function omTensorDestroy(t: OMTensor | null): void {
  enter('omTensorDestroy');
  if (t !== null) wasm.destroy(readHandle(t));
}

/** Takes one more reference, for which one more `omTensorDestroy` is due. Returns the same handle. */
export function omTensorRetain<T extends OMTensor | null>(t: T): T {
  enter('omTensorRetain');
  if (t !== null) wasm.retainForC(tensorOfHandle(t));
  return t;
}

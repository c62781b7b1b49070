// How each dtype looks from JS.
import { DType as Code } from '../../assembly/abi/dtypes.js';

export interface Complex {
  re: number;
  im: number;
}

/** For each dtype, what an element reads as and the typed array that holds its raw bits. */
interface Representations {
  float32: [number, Float32Array];
  uint8: [number, Uint8Array];
  int8: [number, Int8Array];
  uint16: [number, Uint16Array];
  int16: [number, Int16Array];
  int32: [number, Int32Array];
  int64: [bigint, BigInt64Array];
  string: [string, never];
  bool: [boolean, Uint8Array];
  float16: [number, Uint16Array];
  float64: [number, Float64Array];
  uint32: [number, Uint32Array];
  uint64: [bigint, BigUint64Array];
  complex64: [Complex, Float32Array];
  complex128: [Complex, Float64Array];
  bfloat16: [number, Uint16Array];
  float8e4m3fn: [number, Uint8Array];
  float8e4m3fnuz: [number, Uint8Array];
  float8e5m2: [number, Uint8Array];
  float8e5m2fnuz: [number, Uint8Array];
  uint4: [number, Uint8Array];
  int4: [number, Int8Array];
}

/** The name of an element type. */
export type DType = keyof Representations;
/** What an element of `D` reads as. */
export type ElementOf<D extends DType> = Representations[D][0];
/** The typed array that holds the raw elements of `D`. */
export type ArrayOf<D extends DType> = Representations[D][1];
export type TypedArray = ArrayOf<DType>;
/** Any one element. */
export type Scalar = ElementOf<DType>;

interface ArrayClass {
  new (length: number): TypedArray;
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): TypedArray;
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

export interface DTypeInfo {
  readonly name: DType;
  /** ONNX's number. */
  readonly code: number;
  /** Bytes in memory. */
  readonly size: number;
  readonly array: ArrayClass;
  /** The dtype that the core converts elements to for JS to read. */
  readonly readAs: number;
}

function row(name: DType, code: Code, array: ArrayClass, readAs: Code = code, parts = 1): DTypeInfo {
  return { name, code, size: array.BYTES_PER_ELEMENT * parts, array, readAs };
}

/** The dtypes that have a typed array of their own come before the others that borrow it. */
export const DTYPES: readonly DTypeInfo[] = [
  row('float32', Code.Float32, Float32Array),
  row('float64', Code.Float64, Float64Array),
  row('uint8', Code.Uint8, Uint8Array),
  row('int8', Code.Int8, Int8Array),
  row('uint16', Code.Uint16, Uint16Array),
  row('int16', Code.Int16, Int16Array),
  row('uint32', Code.Uint32, Uint32Array),
  row('int32', Code.Int32, Int32Array),
  row('uint64', Code.Uint64, BigUint64Array),
  row('int64', Code.Int64, BigInt64Array),
  row('string', Code.String, Uint32Array),
  row('bool', Code.Bool, Uint8Array),
  row('complex64', Code.Complex64, Float32Array, Code.Complex64, 2),
  row('complex128', Code.Complex128, Float64Array, Code.Complex128, 2),
  row('float16', Code.Float16, Uint16Array, Code.Float32),
  row('bfloat16', Code.BFloat16, Uint16Array, Code.Float32),
  row('float8e4m3fn', Code.Float8E4M3FN, Uint8Array, Code.Float32),
  row('float8e4m3fnuz', Code.Float8E4M3FNUZ, Uint8Array, Code.Float32),
  row('float8e5m2', Code.Float8E5M2, Uint8Array, Code.Float32),
  row('float8e5m2fnuz', Code.Float8E5M2FNUZ, Uint8Array, Code.Float32),
  row('uint4', Code.Uint4, Uint8Array, Code.Uint8),
  row('int4', Code.Int4, Int8Array, Code.Int8),
];

/** Indexed by ONNX's number; there is nothing at 0. */
export const DTYPE_BY_CODE: DTypeInfo[] = [];
for (const dtype of DTYPES) DTYPE_BY_CODE[dtype.code] = dtype;

export const DTYPE_BY_NAME: ReadonlyMap<unknown, DTypeInfo> = new Map(DTYPES.map((dtype) => [dtype.name, dtype]));

const DTYPE_BY_ARRAY = new Map(DTYPES.toReversed().map((dtype) => [dtype.array.name, dtype]))
  .set('Uint8ClampedArray', DTYPE_BY_CODE[Code.Uint8])
  .set('Float16Array', DTYPE_BY_CODE[Code.Float16]);

/** The dtype of a typed array's elements, from whichever realm it comes; undefined for anything else. */
export function dtypeOfArray(value: unknown): DTypeInfo | undefined {
  return ArrayBuffer.isView(value) ? DTYPE_BY_ARRAY.get((value as TypedArray)[Symbol.toStringTag]) : undefined;
}

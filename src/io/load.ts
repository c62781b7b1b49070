import type { DType } from '../runtime/dtypes.js';
import type { Tensor } from '../tensor/index.js';
import { checkBytes, checkNames, checkOptions } from './arguments.js';
import { ByteSource } from './bytes/source.js';
import { withContext } from './errors.js';
import { checkFormat, type Format } from './formats.js';
import { onPath, withSource } from './paths.js';
import { type Contents, loadAll, loadOnly, readContents } from './read.js';
import { runAsync, runSync, type Steps } from './steps.js';
import { type Metadata, nameOf, nbytesOf } from './stored.js';
import type { TensorDict } from './tensor-dict.js';

/** Options of {@link loadTensors}. */
export interface LoadOptions {
  /** Read only these tensors, in this order. The rest of the file may be larger than the heap. */
  names?: readonly string[];
}

/** One tensor of a file, as {@link inspect} describes it. */
export interface TensorInfo {
  /** `'arr_0'` where the file gives none. */
  name: string;
  dtype: DType;
  shape: number[];
  /** The `nbytes` that the tensor would have once loaded. */
  nbytes: number;
}

/** What {@link inspect} finds in a file. */
export interface FileInfo {
  format: Format;
  metadata: Metadata;
  tensors: TensorInfo[];
}

/** Reads a file that holds exactly one tensor. The caller owns the result, which belongs to no scope. Node only. */
export function loadTensor(path: string | URL): Promise<Tensor> {
  return onPath('loadTensor', path, (file, format) =>
    withSource(file, (source) => runAsync(read(source, format, loadOnly))),
  );
}

/** Reads a file's tensors and metadata. The caller owns the dict, which belongs to no scope. Node only. */
export function loadTensors(path: string | URL, options?: LoadOptions): Promise<TensorDict> {
  return onPath('loadTensors', path, (file, format) => {
    const { names } = checkOptions(options, ['names']);
    const wanted = names === undefined ? undefined : checkNames(names);
    return withSource(file, (source) => runAsync(read(source, format, loadAll, wanted)));
  });
}

/** Describes a file from its headers. It makes no tensor, so there is nothing to dispose. Node only. */
export function inspect(path: string | URL): Promise<FileInfo> {
  return onPath('inspect', path, async (file, format) =>
    summarize(format, await withSource(file, (source) => runAsync(readContents(source, format)))),
  );
}

/** Reads a file's only tensor from its bytes, which are copied. The caller, or the current scope, owns the result. */
export function decodeTensor(bytes: Uint8Array | ArrayBufferLike, format: Format): Tensor {
  return decode('decodeTensor', bytes, format, loadOnly);
}

/** Reads a file's tensors from its bytes, which are copied. The caller, or the current scope, owns the dict. */
export function decodeTensors(bytes: Uint8Array | ArrayBufferLike, format: Format): TensorDict {
  return decode('decodeTensors', bytes, format, loadAll);
}

export function summarize(format: Format, { metadata, tensors }: Contents): FileInfo {
  const infoOf = (tensor: Contents['tensors'][number]): TensorInfo => ({
    name: nameOf(tensor),
    dtype: tensor.dtype,
    shape: [...tensor.shape],
    nbytes: nbytesOf(tensor),
  });
  return { format, metadata, tensors: tensors.map(infoOf) };
}

type Load<Result> = (contents: Contents) => Steps<Result>;

function* read<Result>(source: ByteSource, format: Format, load: Load<Result>, names?: string[]): Steps<Result> {
  return yield* load(yield* readContents(source, format, names));
}

function decode<Result>(caller: string, bytes: unknown, format: unknown, load: Load<Result>): Result {
  return withContext(caller, () => runSync(read(ByteSource.ofBytes(checkBytes(bytes)), checkFormat(format), load)));
}

import type { BenchDtype, Operation } from './operation.js';
import { castFromFloat16, castToFloat16, castToFloat32, dequantize, quantize } from './operations/conversion.js';
import { create, createEmptyHandle, createHandle } from './operations/creation.js';
import { add, addRow, exp, greater, log, select, sigmoid, tanh } from './operations/elementwise.js';
import { matmul, matrixVector } from './operations/matmul.js';
import { channelsFirst, concatColumns, copy, fill, gatherRows, pad, tile, transpose } from './operations/movement.js';
import { argsort, sort, topk, unique } from './operations/ordering.js';
import { argmaxRows, cumsumRows, maxColumns, softmax, sumColumns, sumRows } from './operations/reduction.js';
import { imageToNchw, resize, suppress } from './operations/vision.js';

/** An operation at one shape and dtype: a row of the benchmark. */
export interface Workload {
  operation: Operation;
  shape: number[];
  dtype: BenchDtype;
}

/** The operation at this shape, in its usual dtype. */
function at(operation: Operation, shape: number[]): Workload {
  return { operation, shape, dtype: operation.dtype ?? 'float32' };
}

/** The name of a workload's row, which filters match. */
export function labelOf({ operation, shape, dtype }: Workload): string {
  return `${operation.name} ${dtype}[${shape}]`;
}

/** Whether a row's label holds the filter, in any letter case. */
export function matches(label: string, filter = ''): boolean {
  return label.toLowerCase().includes(filter.toLowerCase());
}

const SMALL_TENSOR = [1, 3, 4, 4];
const ACTIVATIONS = [1000, 768];
const IMAGE = [640, 640, 3];
const VOCABULARY = [128256];
const MILLION = [2 ** 20];

/** Creating and destroying a tensor through the C API. */
export const HANDLE_WORKLOADS = [at(createHandle, SMALL_TENSOR), at(createEmptyHandle, SMALL_TENSOR)];

/** The 22 jobs from around a model that the headline figures average. */
export const HEADLINE_WORKLOADS = [
  at(create, SMALL_TENSOR),
  at(add, [16]),
  at(add, [16384]),
  at(add, MILLION),
  at(addRow, ACTIVATIONS),
  at(sumColumns, ACTIVATIONS),
  at(sumRows, ACTIVATIONS),
  at(argmaxRows, ACTIVATIONS),
  at(exp, ACTIVATIONS),
  at(concatColumns, ACTIVATIONS),
  at(transpose, [1000, 1000]),
  at(transpose, [2048, 2048]),
  at(channelsFirst, IMAGE),
  at(castToFloat32, IMAGE),
  at(imageToNchw, IMAGE),
  at(castToFloat16, MILLION),
  at(castFromFloat16, MILLION),
  at(softmax, VOCABULARY),
  at(topk, VOCABULARY),
  at(argsort, VOCABULARY),
  at(matmul, [512, 512]),
  at(matrixVector, [10000, 384]),
];

/** Further rows, so that every family of operations has one. */
export const FAMILY_WORKLOADS = [
  ...[log, tanh, sigmoid, greater, select, maxColumns, cumsumRows, softmax].map((op) => at(op, ACTIVATIONS)),
  ...[gatherRows, pad, tile, quantize, dequantize].map((op) => at(op, ACTIVATIONS)),
  at(sort, VOCABULARY),
  at(unique, VOCABULARY),
  at(matmul, [197, 64]),
  at(resize, IMAGE),
  at(suppress, [2000, 4]),
];

/** Jobs bound by memory bandwidth, at sizes inside and far outside a last-level cache. */
export const BANDWIDTH_WORKLOADS = [MILLION, [2 ** 24]].flatMap((shape) =>
  [copy, fill, add].map((op) => at(op, shape)),
);

import { concat, full, random, type Tensor } from '../../index.js';
import {
  giving,
  isImage,
  isMatrix,
  like,
  type Numbers,
  type Operation,
  oneInput,
  sample,
  sizeOf,
  twoInputs,
} from '../operation.js';

const PADDING = 2;

function permuted(source: Tensor, axes: number[]): Tensor {
  const view = source.transpose(axes);
  const result = view.contiguous();
  view.dispose();
  return result;
}

function transposeInto(out: Numbers, a: Numbers, rows: number, columns: number): Numbers {
  for (let j = 0; j < columns; j++) for (let i = 0; i < rows; i++) out[j * rows + i] = a[i * columns + j];
  return out;
}

/** Writes the rows of `source` into `out`, the first at `start` and each `step` after the last. */
function placeRows(out: Numbers, source: Numbers, columns: number, start: number, step: number): Numbers {
  for (let from = 0, to = start; from < source.length; from += columns, to += step) {
    out.set(source.subarray(from, from + columns), to);
  }
  return out;
}

export const copy: Operation = {
  name: 'clone',
  inputs: oneInput,
  omtensor: ([a]) => giving(() => a.clone()),
  loop([a]) {
    const out = like(a);
    return () => placeRows(out, a, a.length, 0, 0);
  },
};

export const fill: Operation = {
  name: 'fill',
  inputs: (_, dtype) => [full([], 7, dtype)],
  omtensor: (_, shape, dtype) => giving(() => full(shape, 7, dtype)),
  loop([value], shape) {
    const out = like(value, sizeOf(shape));
    return () => out.fill(value[0]);
  },
};

export const transpose: Operation = {
  name: 'transpose',
  fits: isMatrix,
  inputs: oneInput,
  omtensor: ([a]) => giving(() => permuted(a, [1, 0])),
  loop: ([a], [rows, columns]) => transposeInto.bind(null, like(a), a, rows, columns),
};

export const channelsFirst: Operation = {
  name: 'transpose HWC to CHW',
  fits: isImage,
  inputs: oneInput,
  omtensor: ([a]) => giving(() => permuted(a, [2, 0, 1])),
  loop: ([a], [height, width, channels]) => transposeInto.bind(null, like(a), a, height * width, channels),
};

export const concatColumns: Operation = {
  name: 'concat axis 1',
  fits: isMatrix,
  inputs: twoInputs,
  omtensor: (inputs) => giving(() => concat(inputs, 1)),
  loop([a, b], [, columns]) {
    const out = like(a, 2 * a.length);
    return () => {
      placeRows(out, a, columns, 0, 2 * columns);
      return placeRows(out, b, columns, columns, 2 * columns);
    };
  },
};

export const tile: Operation = {
  name: 'tile 2 by 2',
  fits: isMatrix,
  inputs: oneInput,
  omtensor: ([a]) => giving(() => a.tile([2, 2])),
  loop([a], [, columns]) {
    const out = like(a, 4 * a.length);
    return () => {
      placeRows(out, a, columns, 0, 2 * columns);
      placeRows(out, a, columns, columns, 2 * columns);
      return out.copyWithin(2 * a.length, 0);
    };
  },
};

export const pad: Operation = {
  name: `pad by ${PADDING}`,
  fits: isMatrix,
  inputs: oneInput,
  omtensor([a], shape) {
    const widths = shape.map((): [number, number] => [PADDING, PADDING]);
    return giving(() => a.pad(widths));
  },
  loop([a], [rows, columns]) {
    const width = columns + 2 * PADDING;
    const out = like(a, (rows + 2 * PADDING) * width);
    return () => placeRows(out.fill(0), a, columns, PADDING * width + PADDING, width);
  },
};

export const gatherRows: Operation = {
  name: 'gather rows',
  fits: isMatrix,
  inputs: (shape, dtype) => [
    sample(shape, dtype),
    random([shape[0]], { dtype: 'int32', low: 0, high: shape[0], seed: 2 }),
  ],
  omtensor: ([a, indices]) => giving(() => a.gather(indices)),
  loop([a, indices], [rows, columns]) {
    const out = like(a);
    return () => {
      for (let i = 0; i < rows; i++) out.set(a.subarray(indices[i] * columns, (indices[i] + 1) * columns), i * columns);
      return out;
    };
  },
};

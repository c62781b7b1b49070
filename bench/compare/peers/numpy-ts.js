import * as np from 'numpy-ts';
import { IMAGE_MEAN, IMAGE_STD } from '../../common/omtensor.js';

// With its default 256 MiB it would move the larger arrays out of WebAssembly, onto its slow path.
np.configureWasm({ maxMemory: 2 ** 30 });

/** Passes `source` through each step, freeing every array between it and the result. */
function pipe(source, ...steps) {
  return steps.reduce((value, step) => {
    const next = step(value);
    if (value !== source) value.dispose();
    return next;
  }, source);
}

const densify = (a, axes) => [
  () => pipe(a, (x) => np.transpose(x, axes), np.ravel),
  () => pipe(a, (x) => np.transpose(x, axes), np.copy),
];

// Without Float16Array (before Node 24) it stores float16 as float32, and these casts convert nothing.
const halfCasts = np.hasFloat16 && {
  'cast to float16': (a) => () => a.astype('float16'),
  'cast from float16': (a) => () => a.astype('float32'),
};

const bitsOf = (data) => new Uint16Array(data.buffer, data.byteOffset, data.length);

export default {
  load({ values, shape, dtype }) {
    const array = np.empty(shape, dtype);
    (dtype === 'float16' ? bitsOf(array.data) : array.data).set(values);
    return array;
  },
  // A result that is only a strided view fails the check, since its storage is read in order.
  read: ({ data, dtype, size }) => (dtype === 'float16' ? bitsOf(data) : data).subarray(0, size),
  release: (array) => array.dispose(),
  operations: {
    ...halfCasts,
    create(a) {
      const shape = [...a.shape];
      return () => np.empty(shape, 'float32');
    },
    add: (a, b) => () => np.add(a, b),
    'add a row': (a, row) => () => np.add(a, row),
    exp: (a) => () => np.exp(a),
    log: (a) => () => np.log(a),
    tanh: (a) => () => np.tanh(a),
    sigmoid: (a) => () => pipe(a, np.negative, np.exp, (x) => np.add(x, 1), np.reciprocal),
    gt: (a, b) => () => np.greater(a, b),
    where: (condition, a, b) => () => np.where(condition, a, b),
    'cast to float32': (a) => () => a.astype('float32'),
    quantize: (a) => () =>
      pipe(
        a,
        (x) => np.divide(x, 1 / 64),
        np.rint,
        (x) => np.clip(x, -128, 127),
        (x) => x.astype('int8'),
      ),
    dequantize: (a) => () =>
      pipe(
        a,
        (x) => x.astype('float32'),
        (x) => np.multiply(x, 1 / 64),
      ),
    transpose: (a) => densify(a, [1, 0]),
    'transpose HWC to CHW': (a) => densify(a, [2, 0, 1]),
    'concat axis 1': (a, b) => () => np.concatenate([a, b], 1),
    'tile 2 by 2': (a) => () => np.tile(a, [2, 2]),
    'pad by 2': (a) => () => np.pad(a, 2),
    'gather rows'(a, indices) {
      const rows = [...indices.data];
      return () => np.take(a, rows, 0);
    },
    'sum axis 0': (a) => () => np.sum(a, 0),
    'sum axis 1': (a) => () => np.sum(a, 1),
    'max axis 0': (a) => () => np.max(a, 0),
    'argmax axis 1': (a) => () => np.argmax(a, 1),
    'cumsum axis 1': (a) => () => np.cumsum(a, 1),
    softmax(a) {
      if (a.ndim === 1) {
        return () =>
          pipe(
            a,
            (x) => np.subtract(x, np.max(x)),
            np.exp,
            (x) => np.divide(x, np.sum(x)),
          );
      }
      const against = (combine, reduce) => (x) =>
        pipe(
          x,
          (y) => reduce(y, 1, true),
          (y) => combine(x, y),
        );
      return () => pipe(a, against(np.subtract, np.max), np.exp, against(np.divide, np.sum));
    },
    'topk 50': (a) => () =>
      pipe(
        a,
        (x) => np.argpartition(x, a.size - 50),
        (order) => {
          const top = Array.from(order.data.subarray(a.size - 50), Number);
          const { data } = a;
          return np.take(
            a,
            top.sort((i, j) => data[j] - data[i]),
          );
        },
      ),
    sort: (a) => () => np.sort(a),
    argsort: (a) => () => np.argsort(a),
    unique: (a) => () => {
      const { values, ...others } = np.unique_all(a);
      for (const other of Object.values(others)) other.dispose();
      return values;
    },
    matmul: (a, b) => () => np.matmul(a, b),
    'matmul by a vector': (a, b) => [() => np.matmul(a, b), () => pipe(b, np.ravel, (x) => np.matvec(a, x))],
    fromImage(pixels) {
      const perChannel = (values) =>
        np.array(
          values.map((value) => [[value]]),
          'float32',
        );
      const gain = perChannel(IMAGE_STD.map((std) => 1 / (255 * std)));
      const offset = perChannel(IMAGE_STD.map((std, channel) => IMAGE_MEAN[channel] / std));
      return () =>
        pipe(
          pixels,
          (x) => np.transpose(x, [2, 0, 1]),
          np.copy,
          (x) => x.astype('float32'),
          (x) => np.multiply(x, gain),
          (x) => np.subtract(x, offset),
        );
    },
  },
};

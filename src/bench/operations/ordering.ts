import { random } from '../../index.js';
import { giving, isVector, like, type Operation, oneInput } from '../operation.js';

const TOP = 50;

// Where an operation has several results, all are made and only the values are compared: libraries order ties freely.

export const topk: Operation = {
  name: `topk ${TOP}`,
  fits: (shape) => isVector(shape) && shape[0] >= TOP,
  inputs: oneInput,
  omtensor: ([a]) =>
    giving(() => {
      const { values, indices } = a.topk(TOP);
      indices.dispose();
      return values;
    }),
  loop([a]) {
    const values = new Float64Array(TOP);
    const indices = new Int32Array(TOP);
    return () => {
      values.fill(-Infinity);
      for (let i = 0; i < a.length; i++) {
        if (a[i] <= values[TOP - 1]) continue;
        let place = TOP - 1;
        for (; place > 0 && values[place - 1] < a[i]; place--) {
          values[place] = values[place - 1];
          indices[place] = indices[place - 1];
        }
        values[place] = a[i];
        indices[place] = i;
      }
      return values;
    };
  },
};

export const sort: Operation = {
  name: 'sort',
  fits: isVector,
  inputs: oneInput,
  omtensor: ([a]) => giving(() => a.sort()),
  loop([a]) {
    const out = like(a);
    return () => {
      out.set(a);
      return out.sort();
    };
  },
};

export const argsort: Operation = {
  name: 'argsort',
  fits: isVector,
  inputs: oneInput,
  omtensor: ([a]) => giving(() => a.argsort()),
  loop([a]) {
    const out = new Int32Array(a.length);
    return () => {
      for (let i = 0; i < out.length; i++) out[i] = i;
      return out.sort((i, j) => a[i] - a[j]);
    };
  },
};

export const unique: Operation = {
  name: 'unique',
  dtype: 'int32',
  fixedDtype: true,
  fits: isVector,
  inputs: (shape, dtype) => [random(shape, { dtype, low: 0, high: shape[0], seed: 1 })],
  omtensor: ([a]) =>
    giving(() => {
      const { values, indices, inverse, counts } = a.unique();
      indices.dispose();
      inverse.dispose();
      counts.dispose();
      return values;
    }),
  loop([a]) {
    const [indices, inverse, counts] = [like(a), like(a), like(a)];
    return () => {
      const values = Int32Array.from(new Set(a)).sort();
      const places = new Map<number, number>();
      for (let place = 0; place < values.length; place++) places.set(values[place], place);
      counts.fill(0);
      for (let i = 0; i < a.length; i++) {
        inverse[i] = places.get(a[i]) as number;
        if (counts[inverse[i]]++ === 0) indices[inverse[i]] = i;
      }
      return values;
    };
  },
};

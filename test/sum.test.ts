import { full, random, tensor, zeros } from 'omtensor';
import { expect } from 'vitest';
import { expectError, scoped } from './support/helpers.js';
import { countOf, forAllDraws, indexesOf, valuesOf } from './support/layouts.js';
import { castValue, exact, FLOATS, REALS, sampleValue } from './support/numbers.js';

scoped('sum matches the model over any axes, dtype and strides', () => {
  forAllDraws((draw) => {
    const dtype = draw.pick(REALS);
    const shape = draw.shape({ maxCount: draw.pick([300, 300, 5000]) });
    // Small whole floats add exactly in any order.
    const t = draw.tensor(shape, dtype, FLOATS.includes(dtype) ? () => draw.int(-3, 4) : sampleValue);
    const axes = draw.permutation(shape.length).slice(draw.int(0, shape.length));
    const keepDims = draw.chance(0.5);
    const kept = shape.map((dim, axis) => (axes.includes(axis) ? 1 : dim));
    const totals = new Array(countOf(kept)).fill(exact(0, dtype));
    for (const index of indexesOf(shape)) {
      totals[index.reduce((at, position, axis) => at * kept[axis] + (position % kept[axis]), 0)] += exact(
        t.get(...index),
        dtype,
      );
    }
    const result = t.sum(axes, { keepDims });
    expect(result.dtype).toBe(FLOATS.includes(dtype) || dtype === 'uint64' ? dtype : 'int64');
    expect(result.shape).toEqual(keepDims ? kept : shape.filter((_, axis) => !axes.includes(axis)));
    expect(valuesOf(result)).toEqual(totals.map((total) => castValue(total, result.dtype)));
  }, 4);
});

scoped('large sums take several passes correctly', () => {
  for (const [rows, cols] of [
    [70001, 3],
    [1031, 517],
    [3, 70001],
    [20011, 9],
  ]) {
    for (const dtype of ['uint8', 'float32']) {
      const t = random([rows, cols], { dtype: 'uint8', high: 9, seed: 2 }).cast(dtype);
      const [byColumn, byRow] = [new Float64Array(cols), new Float64Array(rows)];
      t.toTypedArray().forEach((value, at) => {
        byColumn[at % cols] += value;
        byRow[Math.floor(at / cols)] += value;
      });
      expect(t.sum(0).cast('float64').toBytes().join()).toBe(new Uint8Array(byColumn.buffer).join());
      expect(t.sum(-1).cast('float64').toTypedArray().join()).toBe(byRow.join());
      expect(Number(t.sum().item())).toBe(byRow.reduce((a, b) => a + b));
    }
  }
});

scoped('integers never pass through a float', () => {
  expect(tensor([16777217, 2, 2], [3], 'int32').sum().item()).toBe(16777221n);
});

scoped('float sums do not drift, along any axis', () => {
  const t = full([1_000_000, 8], 0.1);
  const relativeError = (value, count) => Math.abs(value / (count * Math.fround(0.1)) - 1);
  expect(relativeError(t.sum().item(), 8e6)).toBeLessThan(4e-7);
  expect(relativeError(t.sum(0).get(5), 1e6)).toBeLessThan(4e-7);
  expect(full([60000], 1, 'float16').sum().item()).toBe(60000);
});

scoped('complex sums, out, and bad axes', () => {
  const t = tensor([
    [
      { re: 1, im: 2 },
      { re: 3, im: -5 },
    ],
  ]);
  expect(t.sum(1).toArray()).toEqual([{ re: 4, im: -3 }]);
  const square = tensor([
    [1, 2],
    [3, 4],
  ]);
  square.sum(0, { out: square.slice(0) });
  expect(square.toArray()).toEqual([
    [4, 6],
    [3, 4],
  ]);
  expectError(() => zeros([2]).sum(1), 'INVALID_ARGUMENT', /sum: axis 1 is out of range for rank 1; use -1 to 0/);
  expectError(() => zeros([2]).sum([0, -1]), 'INVALID_ARGUMENT', /twice/);
  expectError(() => tensor(['a']).sum(), 'UNSUPPORTED_DTYPE');
});

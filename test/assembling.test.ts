import { arange, concat, empty, full, random, stack, tensor, zeros } from 'omtensor';
import { expect } from 'vitest';
import { expectError, sameBytes, scoped } from './support/helpers.js';
import { forAllDraws, indexesOf, valuesOf } from './support/layouts.js';
import { ALL_DTYPES, INTEGERS, rangeOf, sampleValue } from './support/numbers.js';

/** Checks `run(options)` against `model(index)`, into a new tensor or an `out` of any layout. */
function check(draw, shape, dtype, model, run) {
  const out = draw.chance(0.4) ? draw.writable(shape, dtype) : undefined;
  const result = run({ out });
  if (out) expect(result).toBe(out);
  else expect(result.isContiguous).toBe(true);
  expect([result.dtype, result.shape]).toEqual([dtype, shape]);
  expect(valuesOf(result)).toEqual(indexesOf(shape).map(model));
}

const eitherEnd = (draw, place, length) => (draw.chance(0.5) ? place : place - length);

scoped('concat and stack match the model', () => {
  forAllDraws((draw) => {
    const dtype = draw.pick(ALL_DTYPES);
    const areDense = draw.chance(0.5);
    const part = (shape) => (areDense ? draw.tensor(shape, dtype).clone() : draw.tensor(shape, dtype));
    const shape = draw.shape({ maxCount: 100 });
    const layers = Array.from({ length: draw.int(1, 4) }, () => part(shape));
    const added = draw.int(0, shape.length);
    check(
      draw,
      shape.toSpliced(added, 0, layers.length),
      dtype,
      (index) => layers[index[added]].get(...index.toSpliced(added, 1)),
      (options) => stack(layers, eitherEnd(draw, added, shape.length + 1), options),
    );
    if (!shape.length) return;
    const axis = draw.int(0, shape.length - 1);
    const parts = layers.map(() => part(shape.with(axis, draw.int(0, 5))));
    const slices = parts.flatMap((t) => Array.from({ length: t.shape[axis] }, (_, at) => [t, at]));
    check(
      draw,
      shape.with(axis, slices.length),
      dtype,
      (index) => slices[index[axis]][0].get(...index.with(axis, slices[index[axis]][1])),
      (options) => concat(parts, eitherEnd(draw, axis, shape.length), options),
    );
  }, 1.5);
});

scoped('concat promotes in any order, and takes empty and very many tensors', () => {
  const mixed = concat([tensor([200], [1], 'uint8'), tensor([-3], [1], 'int8'), tensor([true])]);
  expect([mixed.dtype, mixed.toArray()]).toEqual(['int16', [200, -3, 1]]);
  expect(stack([full([], 1, 'uint64'), full([], -1, 'int8'), full([], 0.5)]).toArray()).toEqual([1, -1, 0.5]);
  expect(concat([zeros([0, 3]), tensor([[1, 2, 3]])]).toArray()).toEqual([[1, 2, 3]]);
  expect(concat([zeros([2 ** 31, 0]), zeros([2 ** 31, 0])], 1).shape).toEqual([2 ** 31, 0]);
  const whole = arange(0, 20000).reshape([2, 10000]);
  expect(sameBytes(concat(whole.split(10000, 1), 1), whole)).toBe(true);
});

scoped('tile matches the model', () => {
  forAllDraws((draw) => {
    const dtype = draw.pick(ALL_DTYPES);
    const t = draw.tensor(draw.shape({ maxCount: 60 }), dtype);
    const repeats = draw.shape({ maxCount: 20 });
    const rank = Math.max(t.rank, repeats.length);
    const shape = Array.from(
      { length: rank },
      (_, axis) => (t.shape.at(axis - rank) ?? 1) * (repeats.at(axis - rank) ?? 1),
    );
    check(
      draw,
      shape,
      dtype,
      (index) => t.get(...t.shape.map((dim, axis) => index[axis + rank - t.rank] % dim)),
      (options) => t.tile(repeats, options),
    );
  });
  expect(tensor([1, 2]).tile(2).toArray()).toEqual([1, 2, 1, 2]);
  expect(tensor(7).tile(new Array(32).fill(1).with(0, 2)).flatten().toArray()).toEqual([7, 7]);
});

/** Indices below `dim` in any of the forms that the gathers take, and the tensor that they equal. */
function drawIndices(draw, shape, dim) {
  const dtype = draw.pick(INTEGERS);
  const [least, greatest] = rangeOf(dtype).map(Number);
  const t = draw.tensor(shape, dtype, () => draw.int(Math.max(least, -dim), Math.min(greatest, dim - 1)));
  return [t.size && draw.chance(0.3) ? t.toArray() : t, t];
}

scoped('gather and gatherElements match the model', () => {
  forAllDraws((draw) => {
    const dtype = draw.pick(ALL_DTYPES);
    const shape = draw.shape({ minRank: 1, maxCount: 150 });
    const t = draw.tensor(shape, dtype);
    const axis = draw.int(0, shape.length - 1);
    const named = eitherEnd(draw, axis, shape.length);
    const [given, indices] = drawIndices(
      draw,
      shape[axis] ? draw.shape({ maxRank: 3, maxCount: 12 }) : [0],
      shape[axis],
    );
    check(
      draw,
      shape.toSpliced(axis, 1, ...indices.shape),
      dtype,
      (index) => t.get(...index.toSpliced(axis, indices.rank, indices.get(...index.slice(axis, axis + indices.rank)))),
      (options) => t.gather(given, named, options),
    );
    const picked = shape.map((dim, at) =>
      at === axis ? dim && draw.int(0, 10) : draw.pick([dim, dim, draw.int(0, dim)]),
    );
    const [givenEach, each] = drawIndices(draw, picked, shape[axis]);
    check(
      draw,
      picked,
      dtype,
      (index) => t.get(...index.with(axis, each.get(...index))),
      (options) => t.gatherElements(givenEach, named, options),
    );
  }, 1.5);
});

scoped('an index out of range is refused before anything is written', () => {
  const t = tensor([1, 2, 3]);
  const out = zeros([2]);
  for (const indices of [
    [0, 3],
    [0, -4],
    [0n, 2n ** 32n],
    [0, -(2 ** 32)],
    [0, 1 - 2 ** 32],
    [0, -1 - 2 ** 32],
    tensor([0n, 2n ** 64n - 1n], [2], 'uint64'),
    Uint32Array.of(0, 2 ** 32 - 1),
  ]) {
    expectError(() => t.gather(indices, 0, { out }), 'OUT_OF_BOUNDS', /gather: indices hold -?\d+, but axis 0 has 3/);
    expectError(() => t.gatherElements(indices, 0, { out }), 'OUT_OF_BOUNDS');
  }
  expect(out.toArray()).toEqual([0, 0]);
  expectError(() => zeros([0, 2]).gather(0), 'OUT_OF_BOUNDS');
  expectError(() => zeros([2, 0]).gather([2]), 'OUT_OF_BOUNDS');
  expect(t.gather([]).shape).toEqual([0]);
  expect(t.gather(Int8Array.of(-1, 0)).toArray()).toEqual([3, 1]);
  expect(t.gather(Float32Array.of(1)).toArray()).toEqual([2]);
});

const modulo = (value, period) => ((value % period) + period) % period;
/** The place in an axis of `dim` that each mode reads for the place `at`. */
const PAD_RULES = {
  constant: (at, dim) => (at >= 0 && at < dim ? at : NaN),
  edge: (at, dim) => Math.max(0, Math.min(at, dim - 1)),
  wrap: modulo,
  reflect: (at, dim) => (dim === 1 ? 0 : dim - 1 - Math.abs(modulo(at, 2 * dim - 2) - (dim - 1))),
};

scoped('pad matches the model, with wide and negative pads', () => {
  forAllDraws((draw) => {
    const dtype = draw.pick(ALL_DTYPES);
    const mode = draw.pick(Object.keys(PAD_RULES));
    const t = draw.tensor(draw.shape({ maxCount: 50, minDim: mode === 'constant' ? 0 : 1 }), dtype);
    const widest = [0, 60, 12, 3, 2, 1, 1][t.rank];
    const pads = t.shape.map((dim) => {
      const side = () => (draw.chance(0.3) ? draw.int(-Math.max(0, (dim - 1) >> 1), 0) : draw.int(0, widest));
      return [side(), side()];
    });
    const value = draw.chance(0.7) ? sampleValue(dtype, draw.random) : undefined;
    const filler = value ?? zeros([], dtype).item();
    const dims = t.shape;
    const model = (index) => {
      const source = pads.map(([before, after], axis) => {
        const start = Math.max(-before, 0);
        return start + PAD_RULES[mode](index[axis] - Math.max(before, 0), dims[axis] - start + Math.min(after, 0));
      });
      return source.includes(NaN) ? filler : t.get(...source);
    };
    const shape = pads.map(([before, after], axis) => before + dims[axis] + after);
    check(draw, shape, dtype, model, (options) => t.pad(pads, { ...options, mode, value }));
  }, 2);
  expect(
    tensor([1, 2, 3])
      .pad([[4, 5]], { mode: 'reflect' })
      .toArray(),
  ).toEqual([1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3, 2]);
  expect(
    tensor([1, 2, 3])
      .pad([[-5, 4]], { value: 9 })
      .toArray(),
  ).toEqual([9, 9]);
  expect(tensor([1, 2, 3]).pad([[-1, -2]], { mode: 'edge' }).shape).toEqual([0]);
});

scoped('large tensors are assembled across tiles and threads', () => {
  for (const [rows, cols, dtype] of [
    [150001, 3, 'uint8'],
    [701, 517, 'float32'],
    [3, 70001, 'int16'],
  ]) {
    const t = random([rows, cols], { dtype, high: 100, seed: 1 });
    expect(
      sameBytes(
        concat(
          t.split([1, cols - 1], 1).map((part) => part.clone()),
          1,
        ),
        t,
      ),
    ).toBe(true);
    expect(sameBytes(stack([t, t.flip(0).clone()], -1).slice(null, null, 1), t.flip(0))).toBe(true);
    expect(sameBytes(t.tile([2, 2]).slice([rows], [cols]), t)).toBe(true);
    expect(
      sameBytes(
        t.pad(
          [
            [0, rows],
            [cols, 0],
          ],
          { mode: 'wrap' },
        ),
        t.tile([2, 2]),
      ),
    ).toBe(true);
    for (const axis of [0, 1]) {
      const backwards = arange(-1, -t.shape[axis] - 1, -1, 'int32');
      expect(sameBytes(t.gather(backwards, axis), t.flip(axis))).toBe(true);
      const each = backwards.unsqueeze(1 - axis).broadcastTo(t.shape);
      expect(sameBytes(t.gatherElements(each, axis), t.flip(axis))).toBe(true);
    }
  }
});

scoped('out may overlap any input', () => {
  const into = (run) => {
    const out = arange(0, 4, 1, 'int32');
    return run(out, { out }).toArray();
  };
  expect(into((t, options) => concat([tensor([9], [1], 'int32'), t.slice([0, 3])], 0, options))).toEqual([9, 0, 1, 2]);
  expect(into((t, options) => t.slice([1, 3]).flip().tile([2], options))).toEqual([2, 1, 2, 1]);
  expect(into((t, options) => t.slice([0, 2]).pad([[1, 1]], { ...options, mode: 'edge' }))).toEqual([0, 0, 1, 1]);
  expect(into((t, options) => t.gather([3, 0, 1, 2], 0, options))).toEqual([3, 0, 1, 2]);
  expect(into((t, options) => arange(5, 9, 1, 'int32').gatherElements(t.flip(), 0, options))).toEqual([8, 7, 6, 5]);
});

scoped('bad arguments are named', () => {
  const t = zeros([2, 3]);
  const gone = zeros([2, 3]);
  gone.dispose();
  expectError(() => concat([]), 'INVALID_ARGUMENT', /concat: tensors must be an array of at least one/);
  expectError(() => concat([t, 1]), 'INVALID_ARGUMENT', /must be a Tensor/);
  expectError(() => stack([t, gone]), 'USE_AFTER_FREE');
  expectError(() => concat([t, zeros([2, 4])]), 'SHAPE_MISMATCH', /tensor 1 has shape \[2, 4\].*only along axis 0/);
  expectError(() => concat([t, zeros([2])]), 'SHAPE_MISMATCH');
  expectError(() => concat([zeros([])]), 'INVALID_ARGUMENT', /rank 0/);
  expectError(() => concat([zeros([1]), tensor(['a'])]), 'UNSUPPORTED_DTYPE');
  expectError(() => concat([t, t], 0, { out: t }), 'SHAPE_MISMATCH', /out has shape/);
  expectError(() => concat([empty([2 ** 31, 0]), empty([2 ** 31, 0])]), 'INVALID_ARGUMENT', /too large/);
  expectError(() => stack([t, zeros([3, 2])]), 'SHAPE_MISMATCH', /one shape/);
  expectError(() => stack([zeros(new Array(32).fill(1))]), 'INVALID_ARGUMENT', /rank 33/);
  expectError(() => t.tile([1, -1]), 'INVALID_ARGUMENT', /negative/);
  expectError(() => t.tile([2 ** 20, 2 ** 20]), 'INVALID_ARGUMENT', /too large/);
  expectError(() => zeros([4096]).tile([2 ** 52]), 'INVALID_ARGUMENT', /too large/);
  expectError(() => t.gather(tensor([0])), 'UNSUPPORTED_DTYPE', /integer dtype/);
  for (const indices of [0.5, [0.5], [true, false], '0', null])
    expectError(() => t.gather(indices), 'INVALID_ARGUMENT');
  expectError(() => t.gatherElements([0]), 'SHAPE_MISMATCH');
  expectError(() => t.gatherElements([[0, 0, 0, 0]]), 'SHAPE_MISMATCH');
  expectError(() => t.pad([[1, 1]]), 'INVALID_ARGUMENT', /one \[before, after\] for each axis/);
  expectError(() => t.pad([1, 1]), 'INVALID_ARGUMENT', /a pair/);
  const row = zeros([3], 'uint8');
  expectError(() => row.pad([[-2, -2]]), 'INVALID_ARGUMENT', /cannot crop 4 elements from axis 0; it has 3/);
  expectError(() => row.pad([[-3, 1]], { mode: 'wrap' }), 'INVALID_ARGUMENT', /no elements to repeat/);
  expectError(() => row.pad([[1, 1]], { mode: 'mirror' }), 'INVALID_ARGUMENT', /'reflect'/);
  expectError(() => row.pad([[1, 1]], { value: 300 }), 'INVALID_ARGUMENT', /cannot hold 300/);
});

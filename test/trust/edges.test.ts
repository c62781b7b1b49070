import * as om from 'omtensor';
import { expect, test } from 'vitest';
import { makeFixtures, perform, snapshotAll } from '../support/calls.js';

const MIB = 2 ** 20;
const everyResult = () => om.scope(() => snapshotAll(makeFixtures(130, 132)));

/** Takes blocks of falling sizes until none is left below `limit`. Untouched, they cost no real memory. */
function occupyBelow(limit) {
  const blocks = [];
  for (let bytes = 1024 * MIB; bytes >= 16; bytes /= 2) {
    try {
      while (true) {
        const ptr = om.omMalloc(bytes);
        blocks.push(ptr);
        if (ptr + bytes > limit) break;
      }
      om.omFree(blocks.pop());
    } catch (error) {
      if (error.code !== 'OUT_OF_MEMORY') throw error;
    }
  }
  return blocks;
}

test('every operation gives the same results across 2 GiB, above it, and near the end of memory', () => {
  const expected = everyResult();
  for (const limit of [2048 * MIB - 40_000, 2100 * MIB, 4096 * MIB - 8 * MIB]) {
    const blocks = occupyBelow(limit);
    expect(om.scope(() => om.omTensorGetDataPtr(om.empty([50_000]).handle))).toBeGreaterThan(limit - MIB);
    const actual = everyResult();
    blocks.forEach(om.omFree);
    expect(
      actual.filter((result, at) => JSON.stringify(result) !== JSON.stringify(expected[at])).map(([name]) => name),
    ).toEqual([]);
  }
});

test('every operation reads data that ends with the last block of the heap', () => {
  const blocks = occupyBelow(4096 * MIB - 2 * MIB);
  // The largest block that still fits ends where the heap does, and the first block makes room for results.
  let bytes = 0;
  for (let step = 4 * MIB; step >= 16; step /= 2) {
    try {
      om.omFree(om.omMalloc(bytes + step));
      bytes += step;
    } catch (error) {
      expect(error.code).toBe('OUT_OF_MEMORY');
    }
  }
  const last = om.omMalloc(bytes);
  om.omFree(blocks.shift());
  expect(last + bytes).toBeGreaterThanOrEqual(2 ** 32 - 2 ** 16 - 16);
  const expected = om.scope(() => snapshotAll(makeFixtures()));
  for (const name of ['x', 'row', 'ints', 'bytes', 'mask', 'out']) {
    const actual = om.scope(() => {
      const fixtures = makeFixtures();
      const { shape, rank, nbytes, handle } = fixtures[name];
      const atEnd = om.omTensorCreate(last + bytes - nbytes, shape, rank, om.omTensorGetDataType(handle));
      fixtures[name] = om.Tensor.fromHandle(atEnd).copyFrom(fixtures[name]);
      om.omTensorDestroy(atEnd);
      return snapshotAll(fixtures);
    });
    expect(actual).toEqual(expected);
  }
  [...blocks, last].forEach(om.omFree);
});

test('results with more elements than memory could hold are refused, not looped over', () => {
  om.scope(() => {
    const column = om.ones([1]).broadcastTo([2 ** 17, 1]);
    const row = column.transpose();
    const vast = om.ones([1]).broadcastTo([2 ** 16, 2 ** 15]);
    const calls = [
      ...['add', 'lt', 'pow', 'matmul'].map((name) => [column, name, row]),
      ...['exp', 'clone', 'sort', 'argsort', 'softmax', 'toTypedArray', 'unique'].map((name) => [vast, name]),
      [vast, 'cumsum', 0],
      [vast, 'cast', 'float64'],
      [om, 'allclose', column, row],
      [om, 'where', column.gt(0), row, 0],
      [om, 'concat', [vast, vast]],
      [om, 'stack', [vast, vast, vast]],
      [column, 'tile', [2 ** 20, 2 ** 20]],
      [
        column,
        'pad',
        [
          [0, 0],
          [2 ** 31, 2 ** 31],
        ],
      ],
      [row, 'gather', om.zeros([1], 'int64').broadcastTo([2 ** 31]), 0],
      [column, 'resize', { sizes: [2 ** 17, 2 ** 17] }],
      [om, 'fromImage', { data: new Uint8Array(3), width: 1, height: 1 }, { size: [2 ** 16, 2 ** 16] }],
      [om, 'arange', 0, 2 ** 31],
      [om, 'random', [2 ** 31]],
    ];
    for (const call of calls) expect(() => perform(call), call[1]).toThrow(/2\^32|cannot allocate/);
  });
});

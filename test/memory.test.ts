import * as om from 'omtensor';
import { expect, test } from 'vitest';
import { expectError, scoped } from './support/helpers.js';

const { ONNX_TYPE_FLOAT: FLOAT, ONNX_TYPE_UINT8: UINT8 } = om;
const MIB = 2 ** 20;
const GIB = 2 ** 30;

test('blocks of every size are aligned, apart, and found from any address within', () => {
  const sizes = Array.from({ length: 600 }, (_, at) => (at < 400 ? at : Math.floor(400 * 1.03 ** (at - 400))));
  const blocks = sizes.map((size) => ({ size, ptr: om.omMalloc(size) })).sort((a, b) => a.ptr - b.ptr);
  blocks.forEach(({ size, ptr }, at) => {
    expect(ptr % (size >= 256 ? 64 : 16)).toBe(0);
    expect(ptr + size).toBeLessThan(blocks[at + 1]?.ptr ?? Infinity);
    expect(om.omView(ptr + (size >> 1), UINT8, size - (size >> 1)).length).toBe(size - (size >> 1));
    expectError(() => om.omView(ptr, UINT8, size + 1), 'OUT_OF_BOUNDS');
  });
  for (const { ptr } of blocks) om.omFree(ptr);
});

test('freed neighbours merge, and small blocks give their pages back', () => {
  for (const size of [MIB, 1000]) {
    const blocks = Array.from({ length: Math.floor((40 * MIB) / size) }, () => om.omMalloc(size));
    const { heapBytes } = om.memoryStats();
    for (const parity of [0, 1]) for (let at = parity; at < blocks.length; at += 2) om.omFree(blocks[at]);
    om.omFree(om.omMalloc(39 * MIB));
    expect(om.memoryStats().heapBytes).toBe(heapBytes);
  }
});

scoped('a rank-4 tensor costs at most 160 bytes beyond its data', () => {
  om.zeros([1, 3, 4, 4]);
  expect(om.memoryStats().liveBytes - 192).toBeLessThanOrEqual(160);
});

test('running out of memory says what is live, and the runtime recovers', () => {
  om.configure({ maxMemory: 32 * MIB });
  const held = [];
  expectError(
    () => Array.from({ length: 10 }, () => held.push(om.empty([5 * MIB], 'uint8'))),
    'OUT_OF_MEMORY',
    /12 objects holding \d+ bytes are live.*dispose/,
  );
  for (const t of held) t.dispose();
  om.empty([30 * MIB], 'uint8').dispose();
  om.configure({ maxMemory: Infinity });
  for (const bytes of [4 * GIB, 4 * GIB - 1, 2 ** 53 - 1]) expectError(() => om.omMalloc(bytes), 'OUT_OF_MEMORY');
});

test('a view taken before the memory grew still shares its tensor', () => {
  const t = om.tensor([1, 2]);
  const view = t.borrow();
  const big = om.omMalloc(GIB);
  const again = om.omTensorCreate(view, [2], 1, FLOAT);
  view[1] = 7;
  expect([t.get(1), om.omTensorGetElem(again, [1]), om.omTensorGetOwning(again)]).toEqual([7, 7, 0]);
  om.omTensorDestroy(again);
  om.omFree(big);
  t.dispose();
});

scoped('tensors work above 2 GiB, and across it', () => {
  const vast = om.empty([3, Math.floor(0.7 * GIB)], 'uint8');
  const t = om.arange(0, 4 * MIB);
  expect(om.omTensorGetDataPtr(t.handle)).toBeGreaterThan(2 * GIB);
  expect([t.add(1).get(-1), t.borrow()[MIB], t.toTypedArray()[5]]).toEqual([4 * MIB, MIB, 5]);
  const corners = vast.slice([0, 3, 2], [null, null, 1 - vast.shape[1]]);
  corners.copyFrom(
    om.tensor([
      [1, 2],
      [3, 4],
    ]),
  );
  expect([vast.get(2, -1), corners.sum().item(), corners.transpose().toArray()]).toEqual([
    3,
    10n,
    [
      [1, 3],
      [2, 4],
    ],
  ]);
});

import { memoryStats, omTensorDestroy, omTensorRetain, omTensorSetShape, Tensor, tensor, zeros } from 'omtensor';
import { box, types } from 'omtensor/objects';
import { expect, test } from 'vitest';
import { expectError, scoped } from '../support/helpers.js';

const unboxedValues = (object) => object.toJS().toArray();

test('a tensor stays alive in a dict after its Tensor is disposed, and goes with the dict', () => {
  const weight = tensor([1, 2, 3]);
  const dict = box({ weight });
  weight.dispose();
  const again = dict.toJS().get('weight');
  expect(again).toBeInstanceOf(Tensor);
  expect(again.toArray()).toEqual([1, 2, 3]);
  again.dispose();
  expect(memoryStats().liveObjects).toBe(4);
  expect(dict.repr()).toBe("{'weight': <tensor float32 [3]>}");
  dict.dispose();
});

scoped('its number slots are its operations, with a scalar on either side', () => {
  const x = box(tensor([4, -3], [2], 'int32'));
  const results = [
    x.add(x),
    x.sub(1n),
    x.mul(true),
    x.div(2),
    x.mod(2),
    x.pow(2),
    x.neg(),
    box(1).sub(x),
    box(12n).div(x),
    box(5n).mod(x),
  ];
  expect(results.map(unboxedValues)).toEqual([
    [8, -6],
    [3, -4],
    [4, -3],
    [2, -1.5],
    [0, 1],
    [16, 9],
    [-4, 3],
    [-3, 4],
    [3, -4],
    [1, -1],
  ]);
  expect(unboxedValues(box(2).pow(tensor([3])))).toEqual([8]);
  expect(unboxedValues(x.mul({ re: 0, im: 1 }))[0]).toEqual({ re: 0, im: 4 });
  const int64 = box(zeros([], 'int64'));
  for (const value of [-(2n ** 63n), 2n ** 63n - 1n]) expect(unboxedValues(int64.add(value))).toBe(value);
  for (const value of [-(2n ** 63n) - 1n, 2n ** 63n, 2n ** 64n])
    expectError(() => int64.add(value), 'INVALID_ARGUMENT');
  expect(unboxedValues(box(zeros([], 'uint64')).add(2n ** 64n - 1n))).toBe(2n ** 64n - 1n);
  expectError(() => x.add([1]), 'UNSUPPORTED_DTYPE', /tensor.*list/);
});

scoped('it is a sequence of views along its first axis', () => {
  const source = tensor([
    [1, 2],
    [3, 4],
    [5, 6],
  ]);
  const rows = box(source);
  const last = rows.getItem(-1);
  last.setItem(0, 9);
  rows.setItem(0, last);
  expect([rows.length, source.toArray()]).toEqual([
    3,
    [
      [9, 6],
      [3, 4],
      [9, 6],
    ],
  ]);
  expect(Array.from(rows, unboxedValues)).toEqual(source.toArray());
  expect([4n, 4.5, 'a', null, tensor([3, 4]), tensor([4, 3])].map((x) => rows.contains(x))).toEqual([
    true,
    false,
    false,
    false,
    true,
    false,
  ]);
  expect([2n ** 70n, 2n ** 70n + 1n].map((x) => box(tensor([2 ** 70])).contains(x))).toEqual([true, false]);
  expect(box(zeros([2 ** 31, 0])).contains(zeros([1]))).toBe(false);
  expectError(() => rows.getItem(3), 'OUT_OF_BOUNDS');
  expectError(() => last.getItem(0).length, 'UNSUPPORTED_DTYPE', /rank 0/);
  expectError(() => box(source.broadcastTo([2, 3, 2])).setItem(0, 1), 'READ_ONLY');
  expectError(() => box(zeros([1], 'uint8')).setItem(0, 300), 'INVALID_ARGUMENT');
});

scoped('tensors are equal by shape and value, and are no keys', () => {
  const x = box(tensor([1n, 2n], [2], 'uint64'));
  const others = [
    tensor([1, 2]),
    tensor([1, 2], [2], 'int8'),
    tensor([[1, 2]]),
    tensor([1, 3]),
    tensor(['a', 'b']),
    [1, 2],
  ];
  expect(others.map((other) => x.equals(other))).toEqual([true, true, false, false, false, false]);
  expect(box(tensor([-1n])).equals(tensor([2n ** 64n - 1n], [1], 'uint64'))).toBe(false);
  expect(box(Array(5000).fill(tensor([1]))).contains(tensor([2]))).toBe(false);
  expectError(() => box({}).setItem(x, 1), 'UNSUPPORTED_DTYPE', /tensor is mutable/);
});

scoped('buffers and tensors have the buffer protocol', () => {
  const strided = tensor(
    [
      [1, 2],
      [3, 4],
    ],
    [2, 2],
    'uint8',
  ).transpose();
  expect([...box(strided).toBytes()]).toEqual([1, 3, 2, 4]);
  const buffer = types.buffer.call(strided);
  const copy = types.buffer.call(buffer);
  types.tensor.call(buffer).setItem(0, 7);
  expect([buffer.toJS(), buffer.length, buffer.repr()]).toEqual([Uint8Array.of(7, 3, 2, 4), 4, '<buffer of 4 bytes>']);
  expect([copy.equals(Uint8Array.of(1, 3, 2, 4)), copy.equals(buffer)]).toEqual([true, false]);
  expect(types.buffer.call(2).toJS()).toEqual(new Uint8Array(2));
  expectError(() => types.buffer.call(-1), 'INVALID_ARGUMENT');
  expectError(() => types.buffer.call(Infinity), 'OUT_OF_MEMORY');
  expectError(() => box(tensor(['a'])).toBytes(), 'UNSUPPORTED_DTYPE');
});

scoped("a tensor that the C API's setters have broken is refused", () => {
  const source = zeros([2]);
  const handle = omTensorRetain(source.handle);
  const broken = box(source);
  source.dispose();
  omTensorSetShape(handle, [1 << 20]);
  omTensorDestroy(handle);
  const fine = zeros([1 << 20]);
  const list = box([fine, broken]);
  const uses = [
    () => list.toJS(),
    () => box(1).add(broken),
    () => broken.neg(),
    () => broken.getItem(0),
    () => broken.setItem(0, 1),
    () => broken.contains(1),
    () => broken.equals(fine),
    () => broken.toBytes(),
    () => [...broken],
    () => box(fine).setItem(0, broken),
    () => types.tensor.call(broken),
  ];
  expectError(uses[0], 'OUT_OF_BOUNDS');
  expect(box(fine).refCount).toBe(3);
  for (const use of uses) expectError(use, 'OUT_OF_BOUNDS');
  expect(broken.repr()).toBe('<tensor float32 [1048576]>');
});

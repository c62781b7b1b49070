import * as om from 'omtensor';
import { expect, test } from 'vitest';
import { expectError, liveObjects } from './support/helpers.js';

const FLOAT = om.ONNX_TYPE_FLOAT;
const newTensor = () => om.omTensorCreate([1, 2], [2], 1, FLOAT);

test('a block has one owner', () => {
  const ptr = om.omMalloc(8);
  const owner = om.omTensorCreateWithOwnership(ptr, [2], 1, FLOAT, 1);
  const sharer = om.omTensorCreate(ptr, [2], 1, FLOAT);
  expectError(() => om.omTensorCreateWithOwnership(ptr, [2], 1, FLOAT, true), 'INVALID_ARGUMENT', /a tensor owns/);
  expectError(() => om.omTensorSetOwning(sharer, 1), 'INVALID_ARGUMENT');
  expectError(() => om.omFree(ptr), 'INVALID_ARGUMENT');
  om.omTensorFill(owner, 4);
  om.omTensorDestroy(owner);
  expect(om.omTensorGetElem(sharer, [1])).toBe(4);
  expectError(() => om.omFree(ptr), 'USE_AFTER_FREE');
  om.omTensorDestroy(sharer);
});

test('freed data stays while a tensor uses it', () => {
  const ptr = om.omMalloc(8);
  const t = om.omTensorCreate(ptr, [2], 1, FLOAT);
  om.omTensorFill(t, 5);
  om.omFree(ptr);
  expectError(() => om.omFree(ptr), 'USE_AFTER_FREE');
  const other = om.omMalloc(8);
  om.omView(other, FLOAT, 2).fill(0);
  expect(om.omTensorGetElem(t, [0])).toBe(5);
  om.omFree(other);
  om.omTensorDestroy(t);
});

test('ownership passes to the caller and back', () => {
  const t = newTensor();
  om.omTensorSetOwning(t, 0);
  om.omTensorSetOwning(t, true);
  om.omTensorSetOwning(t, false);
  const ptr = om.omTensorGetAllocatedPtr(t);
  om.omTensorDestroy(t);
  expect([...om.omView(ptr, FLOAT, 2)]).toEqual([1, 2]);
  om.omFree(ptr);
});

test('setting the data pointer frees owned data, unless it is the same block', () => {
  const t = newTensor();
  const first = om.omTensorGetDataPtr(t);
  om.omTensorSetDataPtr(t, 1, first, 0);
  expect(om.omTensorGetElem(t, [1])).toBe(2);
  const [second, third] = [om.omMalloc(8), om.omMalloc(8)];
  expectError(() => om.omTensorSetDataPtr(t, 1, second, third), 'INVALID_ARGUMENT', /different blocks/);
  expect(om.omTensorGetDataPtr(t)).toBe(first);
  om.omTensorSetDataPtr(t, 1, second, second);
  om.omTensorSetDataPtr(t, 0, third, third);
  expect(liveObjects()).toBe(2);
  om.omTensorDestroy(t);
  om.omFree(third);
});

test('each retain is due one destroy', () => {
  const t = newTensor();
  expect(om.omTensorRetain(t)).toBe(t);
  expect(om.omTensorGetRefCount(t)).toBe(2);
  om.omTensorDestroy(t);
  om.omTensorDestroy(t);
  expectError(() => om.omTensorDestroy(t), 'USE_AFTER_FREE');
});

test("the C API cannot release or rearrange a Tensor's object", () => {
  const handle = newTensor();
  const held = om.Tensor.fromHandle(handle);
  expect(held.handle).toBe(handle);
  const setters = {
    Shape: [[1]],
    Strides: [[0]],
    StridesWithPyArrayStrides: [[0]],
    DataType: [2],
    Owning: [0],
    DataPtr: [0, 0, 0],
  };
  for (const [name, args] of Object.entries(setters))
    expectError(() => om[`omTensorSet${name}`](handle, ...args), 'READ_ONLY');
  om.omTensorDestroy(handle);
  expectError(() => om.omTensorDestroy(handle), 'USE_AFTER_FREE');
  expect(held.toArray()).toEqual([1, 2]);
  const view = held.flip(0);
  expect(om.omTensorGetOwning(view.handle)).toBe(0);
  expectError(() => om.omTensorDestroy(view.handle), 'INVALID_ARGUMENT', /borrowed/);
  held.dispose();
  expect(view.toArray()).toEqual([2, 1]);
  view.dispose();
});

test('a list lends its handles, and destroys its tensors or leaves them', () => {
  const tensors = [newTensor(), newTensor()];
  const shallow = om.omTensorListCreate(tensors, 1);
  const list = om.omTensorListCreate(tensors, 2);
  expect([om.omTensorListGetSize(shallow), om.omTensorListGetOmtArray(list)]).toEqual([1, tensors]);
  expect([-1, 1, 2].map((index) => om.omTensorListGetOmtByIndex(list, index))).toEqual([null, tensors[1], null]);
  expect(om.omTensorGetRefCount(tensors[0])).toBe(3);
  expectError(() => om.omTensorListCreate(tensors, 3), 'INVALID_ARGUMENT');
  expectError(() => om.omTensorListCreate([tensors[0], null], 2), 'INVALID_ARGUMENT');
  om.omTensorListDestroyShallow(shallow);
  om.omTensorListDestroy(list);
  expectError(() => om.omTensorListDestroy(list), 'USE_AFTER_FREE');
  expectError(() => om.omTensorListCreate(tensors, 2), 'USE_AFTER_FREE');
});

test('a list with a duplicate or destroyed member refuses to destroy any', () => {
  const [a, b] = [newTensor(), newTensor()];
  const twice = om.omTensorListCreate([a, b, a], 3);
  expectError(() => om.omTensorListDestroy(twice), 'INVALID_ARGUMENT', /twice/);
  om.omTensorListDestroyShallow(twice);
  const list = om.omTensorListCreate([a, b], 2);
  om.omTensorDestroy(b);
  expectError(() => om.omTensorListDestroy(list), 'USE_AFTER_FREE');
  expect([a, b].map(om.omTensorGetRefCount)).toEqual([2, 1]);
  om.omTensorListDestroyShallow(list);
  om.omTensorDestroy(a);
});

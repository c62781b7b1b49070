import { memoryStats, scope, tensor } from 'omtensor';
import { box, collectCycles, types } from 'omtensor/objects';
import { expect, test } from 'vitest';
import { wasm } from '../../src/runtime/wasm.js';

function cyclic() {
  const list = ['text', 2n ** 80n, new Set([1.5]), Uint8Array.of(1), { re: 1, im: 1 }];
  list.push({ list });
  return list;
}

const CALLS = {
  box: () => box(cyclic()),
  append: ({ list }) => list.append(cyclic()),
  insert: ({ list }) => list.insert(1, 'new'),
  extend: ({ list }) => list.extend('several characters'),
  'list setItem': ({ list }) => list.setItem(0, [1]),
  'dict setItem': ({ dict }) => dict.setItem('fifth', [1]),
  'set insert': ({ set }) => set.insert('fifth'),
  remove: ({ list }) => list.remove(2.5),
  equals: ({ list }) => list.equals(cyclic()),
  repr: ({ all }) => all.repr(),
  join: ({ dict }) => box('-').join(dict),
  contains: () => box('some text').contains('text'),
  arithmetic: () =>
    box(2n ** 80n)
      .mul(3n ** 80n)
      .sub(1n)
      .neg()
      .add(0.5)
      .mul({ re: 0, im: 1 }),
  conversions: () => types.float.call(types.str.call(types.int.call(types.str.call(types.int.call(1e30))))),
  subtype: () => types.type.call('Sub', types.dict).call(['ab', 'cd', 'ef', 'gh', 'ij']).type,
  tuple: ({ set }) => types.tuple.call(set).add(types.tuple.call('a')),
  'tensor slots': ({ rows }) => [
    rows.add(1).getItem(0),
    rows.contains(2),
    rows.equals(rows),
    rows.toBytes(),
    [...rows],
  ],
  'tensor setItem': ({ rows }) => rows.setItem(0, 7),
};

test.each(Object.entries(CALLS))('%s changes and leaks nothing, whichever allocation fails', (_, call) =>
  scope(() => {
    const given = {
      list: box([1.5, 2.5, 10n ** 40n]),
      dict: box({ a: 1, b: 2, c: 3, d: 4 }),
      set: box(new Set('abcd')),
      rows: box(tensor([[1, 2]])),
    };
    const all = box(Object.values(given));
    const state = () => [all.repr(), given.rows.toBytes(), given.list.capacity, memoryStats().liveBytes];
    const before = state();
    let failures = 0;
    for (let nth = 1; failures === nth - 1; nth++) {
      wasm.failAllocation(nth);
      try {
        scope(() => void call({ ...given, all }));
      } catch (error) {
        expect(error.code, error.stack).toBe('OUT_OF_MEMORY');
        wasm.verifyHeap();
        expect(state()).toEqual(before);
        failures++;
      }
      wasm.failAllocation(0);
    }
    expect(failures).toBeGreaterThan(0);
    all.dispose();
    given.list.dispose();
    collectCycles();
  }),
);

test('deleting and collecting need no memory', () => {
  const [dict, key] = [box({ a: 1, b: 2 }), box('a')];
  dict.setItem('self', dict);
  wasm.failAllocation(1);
  dict.delItem(key);
  key.dispose();
  dict.dispose();
  expect(collectCycles()).toBe(4);
  expect(wasm.failAllocation(0)).toBe(1);
});

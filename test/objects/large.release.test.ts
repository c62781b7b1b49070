// Sizes that the debug build is too slow for.
import { omFree, omMalloc, scope } from 'omtensor';
import { box, collectCycles, types } from 'omtensor/objects';
import { expect, test } from 'vitest';
import { expectError, liveObjects, scoped } from '../support/helpers.js';
import { nest } from './nest.js';

test('objects work above 2 GiB', () => {
  // Blocks of falling size leave no room below.
  const blocks = [omMalloc(2 ** 31)];
  for (const bytes of [2 ** 20, 2 ** 12]) {
    do blocks.push(omMalloc(bytes));
    while (blocks.at(-1) < 2 ** 31);
  }
  scope(() => {
    const subtype = types.type.call('High', types.dict);
    const dict = subtype.call({ 'é😀': [2n ** 80n, 1.5, new Set('a')] });
    dict.setItem('self', dict);
    expect(Number(/0x\w+/.exec(types.object.call().repr())[0])).toBeGreaterThan(2 ** 31);
    expect(dict.type.name).toBe('High');
    expect(String(dict)).toBe(`{'é😀': [${2n ** 80n}, 1.5, {'a'}], 'self': {...}}`);
    const value = dict.toJS();
    expect(value.get('self') === value && dict.equals(value) && dict.getItem('self').is(dict)).toBe(true);
  });
  collectCycles();
  for (const block of blocks) omFree(block);
});

test('a list nested a million deep is freed', () => {
  const list = nest(1_000_000, (inner) => {
    const outer = types.list.call();
    outer.append(inner);
    return outer;
  });
  expect([liveObjects(), collectCycles()]).toEqual([1_000_000, 0]);
  list.dispose();
});

scoped('a repr that sharing makes exponential is refused', () => {
  const doubled = nest(200, (inner) => box([inner, inner]));
  expectError(() => doubled.repr(), 'INVALID_ARGUMENT', /limit of 33554432 characters/);
});

scoped('a repr of many long ints is refused before it takes long', () => {
  const ints = box(Array(300).fill(box(10n ** 99_999n)));
  expectError(() => ints.repr(), 'INVALID_ARGUMENT', /too many long ints/);
  expect(String(ints)).toMatch(/^\[10+…$/);
});

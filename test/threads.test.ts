import { setTimeout } from 'node:timers/promises';
import * as om from 'omtensor';
import { expect, test } from 'vitest';
import { makeFixtures, snapshotAll } from './support/calls.js';

test('results are bit-identical on any number of threads, as memory grows between calls', async () => {
  const resultsOn = async (threads) => {
    om.configure({ threads });
    om.scope(() => void om.ones([2 ** 21]).add(1));
    await setTimeout(threads > 1 ? 150 : 0);
    const growth = om.omMalloc(om.memoryStats().heapBytes + 1);
    const results = om.scope(() => snapshotAll(makeFixtures(402, 516)));
    om.omFree(growth);
    return results;
  };
  const expected = await resultsOn(1);
  for (const threads of [2, 5]) {
    const differing = (await resultsOn(threads)).filter(
      (result, at) => JSON.stringify(result) !== JSON.stringify(expected[at]),
    );
    expect(differing.map(([name]) => name)).toEqual([]);
  }
});

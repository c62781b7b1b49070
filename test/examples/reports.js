import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

const DECIMAL = /-?\d+\.(\d+)/g;

/** The one line that NumPy has no value for. */
export const LIVE_OBJECTS = /^ *\d+ live objects\n/gm;

/**
 * Asserts that an example printed what scripts/examples/reference.py did. A decimal may be off by one in its last
 * place; all else must be the same.
 */
export function assertMatchesNumPy(name, printed) {
  const expected = readFileSync(new URL(`${name}.txt`, import.meta.url), 'utf8');
  const decimals = expected.match(DECIMAL);
  const rounded = printed.replace(LIVE_OBJECTS, '').replace(DECIMAL, (text, places) => {
    const wanted = decimals.shift();
    return Math.abs(text - wanted) < 1.5 * 10 ** -places.length ? wanted : text;
  });
  assert.equal(rounded, expected);
}

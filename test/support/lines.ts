// Naive models for operations along axes.
import { expect } from 'vitest';
import { countOf } from './layouts.js';
import { castValue, NARROW_FORMATS } from './numbers.js';

/** Long and short rows and columns, each large enough to be cut up and shared out. */
export const LARGE_SHAPES = [[70001], [20011, 3], [2, 20011], [531, 131], [1103, 5, 9], [3, 2500, 7]];

/** For each index of the other axes, in C order, the `values` along `axes`. */
export function groupsOf(values, shape, axes) {
  const kept = shape.map((dim, axis) => (axes.includes(axis) ? 1 : dim));
  const groups = Array.from({ length: countOf(kept) }, () => []);
  for (let at = 0; at < values.length; at++) {
    let group = 0;
    for (let axis = shape.length - 1, rest = at, stride = 1; axis >= 0; stride *= kept[axis--]) {
      group += (rest % kept[axis]) * stride;
      rest = Math.floor(rest / shape[axis]);
    }
    groups[group].push(values[at]);
  }
  return groups;
}

/** Each of `actual` is what `dtype` makes of a value within a few rounding errors, plus `slack`, of the expected one. */
export function expectNear(actual, expected, dtype, slack = 0) {
  expect(actual.length).toBe(expected.length);
  const relative = dtype === 'float64' ? 1e-13 : 2e-6;
  const round = dtype in NARROW_FORMATS || dtype === 'float32' ? (value) => castValue(value, dtype) : Number;
  const wrong = expected.findIndex((value, at) => {
    if (!Number.isFinite(value)) return !Object.is(actual[at], round(value));
    const margin = Math.abs(value) * relative + slack;
    return !(actual[at] >= round(value - margin) && actual[at] <= round(value + margin));
  });
  expect(wrong, `${dtype}: ${actual[wrong]} is not near ${expected[wrong]}`).toBe(-1);
}

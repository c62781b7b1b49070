// Checks an elementwise operation against a model of one element.
import { expect } from 'vitest';
import { broadcastAt, indexesOf, valuesOf } from './layouts.js';
import { castValue, exact, NARROW_FORMATS, REALS } from './numbers.js';

export const computeTypeOf = (dtype) => (dtype in NARROW_FORMATS ? 'float32' : dtype);

/** An element of `from` as an operation in `dtype` sees it: a bigint for bool and integers. */
export function seenAs(value, from, dtype) {
  const as = computeTypeOf(dtype);
  return exact(castValue(exact(value, from), as), as);
}

/** What becomes of the exact result of an operation in `dtype`. */
export function stored(value, dtype) {
  return castValue(dtype in NARROW_FORMATS ? Math.fround(value) : value, dtype);
}

/** A dtype that promotes with `first`, and most often is `first`. */
export function partnerOf(first, draw, dtypes = REALS) {
  return draw.chance(0.6) || first === 'uint64' ? first : draw.pick(dtypes.filter((dtype) => dtype !== 'uint64'));
}

/** Runs `call(...inputs, options)` for a new result, into a strided `out`, and over the first input where that fits. */
export function expectElementwise(draw, label, inputs, call, dtype, model) {
  const result = call(...inputs);
  const { shape } = result;
  const expected = indexesOf(shape).map((index) => model(...inputs.map((input) => broadcastAt(input, index))));
  const message = `${label} of ${inputs.map((input) => input.dtype)}`;
  expect([result.dtype, result.isContiguous, shape], message).toEqual([dtype, true, inputs[0].shape]);
  expect(valuesOf(result), message).toEqual(expected);
  const out = draw.layout(shape, dtype);
  expect(call(...inputs, { out })).toBe(out);
  expect(valuesOf(out), message).toEqual(expected);
  const [first, ...others] = inputs;
  if (first.dtype !== dtype) return;
  out.copyFrom(first);
  const overlapping = shape.length && draw.chance(0.5) ? out.flip(-1) : out;
  expect(valuesOf(call(out, ...others, { out: overlapping })), message).toEqual(expected);
}

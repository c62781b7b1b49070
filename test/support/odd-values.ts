// Arguments that a program should not pass, and ways to put them in a call.
import * as om from 'omtensor';

export const ODD_PRIMITIVES = [
  undefined,
  null,
  true,
  -1,
  0,
  1,
  0.5,
  -0,
  33,
  2 ** 31,
  2 ** 32,
  2 ** 53,
  -(2 ** 31),
  NaN,
  Infinity,
  3n,
  2n ** 64n,
  '',
  '1',
  'int8',
  Symbol('odd'),
];

export function oddValues(fixtures) {
  const disposed = om.zeros([1]);
  disposed.dispose();
  const shapes = [[], [0], [0, 8], [6, 0], [2 ** 31, 0], [0, 2 ** 31], Array(32).fill(1)];
  return [
    ...ODD_PRIMITIVES,
    ...[
      [],
      [[]],
      [-1],
      [2 ** 31, 2 ** 31],
      new Array(2 ** 31),
      {},
      Object.create(null),
      () => {},
      new Map(),
      new DataView(new ArrayBuffer(4)),
      new Float64Array(2),
      { re: 1, im: 2 },
    ],
    ...shapes.map((shape) => om.zeros(shape)),
    ...['complex64', 'uint64', 'int4', 'float8e5m2', 'float64', 'string'].map((dtype) => om.zeros([6, 8], dtype)),
    ...Object.values(fixtures),
    disposed,
  ];
}

const isPlain = (value) => Array.isArray(value) || value?.constructor === Object;
const OPTION_NAMES = [
  'out',
  'axis',
  'keepDims',
  'dtype',
  'mode',
  'value',
  'sizes',
  'size',
  'blockSize',
  'limit',
  'std',
  'channels',
];

/** A copy of an array or plain object with one item, perhaps a new or nested one, replaced. */
export function replaceWithin(container, replacement, draw) {
  const keys = Object.keys(container);
  const added = Array.isArray(container) ? keys.length : draw.pick(OPTION_NAMES);
  const key = draw.pick([...keys, ...keys, added]);
  const inner = key === added && Array.isArray(container) ? {} : container[key];
  const value = isPlain(inner) && draw.chance(0.7) ? replaceWithin(inner, replacement, draw) : replacement;
  return Object.assign(Array.isArray(container) ? [...container] : { ...container }, { [key]: value });
}

/** The same value, except that each read of an array or plain object within it calls `interrupt` first. */
export function watched(value, interrupt) {
  if (!isPlain(value)) return value;
  return new Proxy(value, {
    get(target, key) {
      interrupt();
      return watched(target[key], interrupt);
    },
  });
}

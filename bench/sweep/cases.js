import { om } from '../common/omtensor.js';
import { odd, uniform } from '../common/random.js';

const DTYPES = ['float32', 'float16', 'uint8', 'int64'];

/** Positive values, so that logarithms, roots and divisions are all defined. */
export function values(shape, dtype, seed = 1) {
  if (dtype === 'bool') return om.scope(() => om.random(shape, { dtype: 'uint8', low: 0, high: 2, seed }).cast('bool'));
  const [low, high] = dtype.includes('float') ? [0.25, 4] : [1, 100];
  return om.random(shape, { dtype, low, high, seed });
}

/** Each makes a matrix of the given shape. */
const LAYOUTS = {
  dense: (shape, dtype) => values(shape, dtype),
  transposed: ([rows, columns], dtype) => values([columns, rows], dtype).transpose(),
  sliced: ([rows, columns], dtype) => values([rows, columns + 3], dtype).slice(null, [1, columns + 1]),
  stepped: ([rows, columns], dtype) => values([rows, 2 * columns], dtype).slice(null, [0, null, 2]),
  broadcast: (shape, dtype) => values([shape[1]], dtype).broadcastTo(shape),
};

const LAYOUT_NAMES = Object.keys(LAYOUTS);
export const WRITABLE_LAYOUTS = LAYOUT_NAMES.filter((layout) => layout !== 'broadcast');

/** The shapes of one run: tiny, then cache-sized and large with odd and power-of-two sides, then short rows. */
export function drawSizes(seed) {
  const draws = uniform(16, seed);
  const near = (length) => odd(length * (0.8 + 0.4 * draws.pop()));
  function powersOfTwo(side) {
    const skew = 2 ** (Math.floor(3 * draws.pop()) - 1);
    return [side * skew, side / skew];
  }
  return [
    { size: 'tiny', shape: [3, near(6)] },
    { size: 'cache', shape: [near(128), near(128)] },
    { size: 'cache', shape: powersOfTwo(128) },
    { size: 'large', shape: [near(800), near(800)] },
    { size: 'large', shape: powersOfTwo(1024) },
    { size: 'narrow', shape: [near(30000), 3] },
  ];
}

/**
 * The dtypes and layouts to run an operation in. The first, in its first dtype and layout, is the sibling that the others
 * are compared with. Unless `full`, they differ from it in one thing at a time.
 */
export function variantsOf({ dtypes = DTYPES, layouts = LAYOUT_NAMES }, full) {
  return dtypes.flatMap((dtype, i) => (full || i === 0 ? layouts : ['dense']).map((layout) => ({ dtype, layout })));
}

/** The matrices of one shape, made on first use and shared by all operations. */
export class Matrices {
  #made = new Map();

  constructor(shape) {
    this.shape = shape;
  }

  /** `other` is a second dense matrix, with different values. */
  get(dtype, layout) {
    const key = `${dtype} ${layout}`;
    const make = layout === 'other' ? () => values(this.shape, dtype, 2) : () => LAYOUTS[layout](this.shape, dtype);
    if (!this.#made.has(key)) this.#made.set(key, om.scope(make));
    return this.#made.get(key);
  }

  dispose() {
    for (const matrix of this.#made.values()) matrix.dispose();
  }
}

/** What an operation sets itself up from. It counts the bytes of each operand that is taken. */
export class Case {
  bytes = 0;
  #matrices;
  #layout;
  #cleanUps = [];

  constructor(matrices, { dtype, layout }) {
    this.#matrices = matrices;
    this.#layout = layout;
    this.dtype = dtype;
    this.shape = matrices.shape;
  }

  #counted(tensor) {
    this.bytes += tensor.nbytes;
    return tensor;
  }

  /** The operand in the layout under test. */
  get a() {
    return this.#counted(this.#matrices.get(this.dtype, this.#layout));
  }

  /** A dense operand of the same shape and dtype. */
  get b() {
    return this.#counted(this.#matrices.get(this.dtype, 'other'));
  }

  get mask() {
    return this.#counted(this.#matrices.get('bool', 'dense'));
  }

  /** A private tensor in the layout under test, to write to. */
  get target() {
    return this.#counted(this.hold(() => LAYOUTS[this.#layout](this.shape, this.dtype)));
  }

  /** Keeps the tensor that `make` gives until the row is done. */
  hold = (make) => {
    const tensor = om.scope(make);
    this.afterwards(() => tensor.dispose());
    return tensor;
  };

  afterwards = (cleanUp) => this.#cleanUps.push(cleanUp);

  dispose() {
    for (const cleanUp of this.#cleanUps.reverse()) cleanUp();
  }
}

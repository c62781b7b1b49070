import { allclose, configure, fromImage, memoryStats, random, tensor, zeros } from 'omtensor';
import { expect } from 'vitest';
import { expectError, scoped } from './support/helpers.js';
import { forAllDraws } from './support/layouts.js';

const randomPixels = (shape, seed = 1) => random(shape, { dtype: 'uint8', high: 256, seed });

/** The same steps with whole tensors, in float64. */
function stepByStep(pixels, { size, fit = 'stretch', scale = 1 / 255, mean = 0, std = 1, order, layout }) {
  const [height, width] = pixels.shape;
  let image = pixels.slice(null, null, [0, 3]).cast('float64');
  const channels = image.shape[2];
  if (size) {
    const zoom = Math[fit === 'crop' ? 'max' : 'min'](size[0] / height, size[1] / width);
    const sides = fit === 'stretch' ? size : [height, width].map((side) => Math.max(Math.round(side * zoom), 1));
    const resized = image.resize({ sizes: [...sides, channels], mode: 'linear', antialias: true });
    const middle = (outer) =>
      outer.map((side, axis) => {
        const kept = Math.min(sides[axis], size[axis]);
        return [(side - kept) >> 1, ((side - kept) >> 1) + kept];
      });
    image = zeros([...size, channels], 'float64');
    image.slice(...middle(size)).copyFrom(resized.slice(...middle(sides)));
  }
  const [means, deviations] = [mean, std].map((value) => tensor(value, undefined, 'float64'));
  const scaled = (order === 'bgr' ? image.flip(2) : image).mul(scale).sub(means).div(deviations);
  return (layout === 'nhwc' ? scaled : scaled.transpose([2, 0, 1])).unsqueeze(0);
}

scoped('fromImage agrees with resize and arithmetic, for every option', () => {
  forAllDraws((draw) => {
    const limit = draw.pick([3, 12, 40, 40, 40, 40, 40, 40, 600]);
    const [height, width] = [draw.int(1, limit), draw.int(1, limit)];
    const channels = draw.pick([1, 3, 4]);
    const pixels = randomPixels([height, width, channels], draw.int(0, 999));
    const perChannel = () =>
      draw.chance(0.3) ? 0.3 : Array.from({ length: Math.min(channels, 3) }, () => 0.2 + draw.random());
    const dtype = draw.pick(['float32', 'float32', 'float32', 'float64', 'float16', 'int16']);
    const options = {
      size: draw.chance(0.6)
        ? [height, width].map((side) => (draw.chance(0.2) ? side : draw.int(1, limit)))
        : undefined,
      fit: draw.pick([undefined, 'stretch', 'crop', 'letterbox']),
      scale: dtype === 'int16' ? 1 : draw.pick([undefined, 1 / 127.5]),
      mean: draw.chance(0.7) ? perChannel() : undefined,
      std: draw.chance(0.7) ? perChannel() : undefined,
      order: draw.pick([undefined, 'rgb', 'bgr']),
      layout: draw.pick([undefined, 'nchw', 'nhwc']),
      dtype,
    };
    const shifted = new Uint8ClampedArray(pixels.size + 9).subarray(draw.int(0, 9)).subarray(0, pixels.size);
    shifted.set(pixels.toBytes());
    const data = draw.chance(0.3) ? pixels.borrow() : shifted;
    const expected = stepByStep(pixels, options);
    const out = draw.chance(0.3) && limit < 600 ? draw.layout(expected.shape, dtype) : undefined;
    const result = fromImage({ data, width, height, channels: draw.pick([channels, undefined]) }, { ...options, out });
    expect([result.dtype, result.shape]).toEqual([dtype, expected.shape]);
    const atol = { float32: 1e-5, float64: 1e-12, float16: 5e-3, int16: 0.501 }[dtype];
    expect(allclose(result, expected, { rtol: 0, atol }), JSON.stringify([pixels.shape, options])).toBe(true);
  }, 4);
});

scoped('by default it gives RGB planes from 0 to 1, without alpha', () => {
  const image = fromImage({ data: Buffer.from([255, 0, 0, 7, 0, 255, 255, 7]), width: 2, height: 1 });
  expect(image.dtype).toBe('float32');
  expect(image.toArray()).toEqual([[[[1, 0]], [[0, 1]], [[0, 1]]]]);
});

scoped('crop keeps the middle, and letterbox adds black', () => {
  const image = { data: Uint8Array.of(1, 2, 3, 4), width: 4, height: 1 };
  const fitted = (size, fit) => fromImage(image, { size, fit, scale: 1, mean: 1, dtype: 'int8' }).toArray()[0][0];
  expect(fitted([1, 2], 'crop')).toEqual([[1, 2]]);
  expect(fitted([1, 7], 'letterbox')).toEqual([[-1, 0, 1, 2, 3, -1, -1]]);
});

scoped('a large image needs little memory, and gives the same bits in bands, in place and on any threads', () => {
  const pixels = randomPixels([1500, 2000, 4]);
  const image = { data: pixels.toBytes(), width: 2000, height: 1500 };
  for (const size of [undefined, [224, 224], [2, 1], [1500, 100], [1600, 2100]]) {
    configure({ threads: 1 });
    const expected = fromImage({ ...image, data: pixels.borrow() }, { size });
    configure({ threads: 3 });
    // The ballast brings the heap up to its peak, so that whatever the call takes shows.
    const ballast = zeros([memoryStats().peakBytes - memoryStats().liveBytes], 'uint8');
    const before = memoryStats().peakBytes;
    const result = fromImage(image, { size });
    expect(memoryStats().peakBytes - before - result.nbytes).toBeLessThan(2 ** 21);
    expect(allclose(result, expected, { rtol: 0, atol: 0 })).toBe(true);
    for (const t of [ballast, result, expected]) t.dispose();
  }
});

scoped('out may hold the pixels', () => {
  const pixels = randomPixels([1, 20, 30, 3]);
  const expected = pixels.flip(3).toArray();
  const options = { scale: 1, order: 'bgr', layout: 'nhwc', dtype: 'uint8', out: pixels };
  expect(fromImage({ data: pixels.borrow(), width: 30, height: 20 }, options).toArray()).toEqual(expected);
});

scoped('fromImage refuses bad images and options', () => {
  const image = { data: new Uint8Array(12), width: 2, height: 2 };
  for (const [change, options, code, message] of [
    [{ width: 3 }, {}, 'SHAPE_MISMATCH', /fromImage: data has 12 bytes, but 3x2 .* take 6 or 18 or 24/],
    [{ channels: 4 }, {}, 'SHAPE_MISMATCH', /take 16/],
    [{ channels: 2 }, {}, 'INVALID_ARGUMENT', /1, 3 or 4/],
    [{ data: new Float32Array(3) }, {}, 'INVALID_ARGUMENT', /Uint8Array/],
    [{ height: 0 }, {}, 'INVALID_ARGUMENT', /height/],
    [{}, { size: [3] }, 'INVALID_ARGUMENT', /\[height, width\]/],
    [{}, { size: [2 ** 20, 2 ** 20] }, 'INVALID_ARGUMENT', /too large/],
    [{}, { mean: [1, 2] }, 'INVALID_ARGUMENT', /mean is \[1, 2\]/],
    [{}, { std: [] }, 'INVALID_ARGUMENT', /std is \[\]/],
    [{}, { std: [1, 0, 1] }, 'INVALID_ARGUMENT', /none may be 0/],
    [{}, { scale: NaN }, 'INVALID_ARGUMENT', /finite/],
    [{}, { fit: 'cover' }, 'INVALID_ARGUMENT', /'crop'/],
    [{}, { dtype: 'string' }, 'UNSUPPORTED_DTYPE', /float or integer/],
    [{}, { out: zeros([3]) }, 'SHAPE_MISMATCH', /out has shape/],
  ]) {
    expectError(() => fromImage({ ...image, ...change }, options), code, message);
  }
  expectError(() => fromImage(null), 'INVALID_ARGUMENT');
  const freed = zeros([12], 'uint8');
  const data = freed.borrow();
  freed.dispose();
  expectError(() => fromImage({ ...image, data }), 'INVALID_ARGUMENT', /live data block/);
});

scoped("sharp's raw output is taken as it comes", () => {
  const image = { data: Buffer.from([1, 2, 3, 4, 5, 6]), info: { width: 2, height: 1, channels: 3, size: 6 } };
  expect(fromImage(image, { scale: 1 }).toArray()).toEqual([[[[1, 4]], [[2, 5]], [[3, 6]]]]);
  expectError(() => fromImage({ data: image.data }), 'INVALID_ARGUMENT', /height must be/);
});

import { crc32, deflateRawSync } from 'node:zlib';
import { Zip } from 'fflate';
import { allclose, arange, scope, tensor } from 'omtensor';
import { decodeTensor, encodeTensor, loadTensor, saveTensor } from 'omtensor/io';
import { describe, expect, test } from 'vitest';
import { npyOf, useFolder } from './helpers.js';

const folder = useFolder();

/** As zipSync would write it, but deflated natively, which is much faster. */
function deflatedArchive(filename, bytes) {
  const chunks = [];
  const zip = new Zip((_, chunk) => chunks.push(chunk));
  const entry = { filename, size: bytes.length, crc: crc32(bytes), compression: 8 };
  zip.add(entry);
  entry.ondata(null, deflateRawSync(bytes, { level: 1 }), true);
  zip.end();
  return Buffer.concat(chunks);
}

describe('tensors larger than one slab', () => {
  test.each(['npy', 'npz', 'safetensors', 'pb'])('a transposed one is saved as .%s in C order', async (format) => {
    using t = scope(() =>
      arange(0, 2 * 2100 * 2001, 1, 'int32')
        .reshape([2001, 2100, 2])
        .transpose(),
    );
    const path = folder.path(`a.${format}`);
    await saveTensor(path, t);
    using back = await loadTensor(path);
    expect([back.shape, allclose(back, t, { rtol: 0, atol: 0 })]).toEqual([t.shape, true]);
  });

  test('a Fortran-order one loads dense', () => {
    using columns = scope(() => arange(0, 2100 * 2001, 1, 'int32').reshape([2001, 2100]));
    using t = decodeTensor(npyOf('<i4', '(2100, 2001)', columns.toBytes(), 'True'), 'npy');
    expect([t.isContiguous, scope(() => allclose(t, columns.transpose(), { rtol: 0, atol: 0 }))]).toEqual([true, true]);
  });

  test('a deflated one too large to inflate at once is streamed', () => {
    const data = Buffer.alloc(2 ** 26).fill('streamed!', 2 ** 26 - 2 ** 20);
    const file = npyOf('|u1', `(${data.length},)`, data);
    using t = decodeTensor(deflatedArchive('a.npy', file), 'npz');
    expect(Buffer.compare(t.borrow(), data)).toBe(0);
  });

  test('4-bit pairs straddle slabs of odd size', () => {
    scope(() => {
      const length = 2 ** 23 + 1;
      const bytes = encodeTensor(tensor([[-1], [2]], undefined, 'int4').broadcastTo([2, length]), 'pb');
      const data = bytes.subarray(-length);
      expect([data[0], ...data.subarray(2 ** 22 - 1, 2 ** 22 + 2), data.at(-1)]).toEqual([
        0xff, 0xff, 0x2f, 0x22, 0x22,
      ]);
    });
  });

  test.each(['npy', 'pb'])('many strings, and a long one, survive .%s', (format) => {
    for (const strings of [Array.from({ length: 9000 }, (_, index) => `${index}`), ['😀é'.repeat(70_000)]]) {
      using t = tensor(strings, [strings.length], 'string');
      expect(scope(() => decodeTensor(encodeTensor(t, format), format).toArray())).toEqual(strings);
    }
  });
});

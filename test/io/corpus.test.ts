import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as om from 'omtensor';
import { decodeTensors, inspect, loadTensors } from 'omtensor/io';
import { describe, expect, test } from 'vitest';
import { dtypeInfo } from '../../src/io/stored.js';
import { corpusPath } from '../support/helpers.js';
import { describeTensor, expectFailure, formatOf } from './helpers.js';

const corpus = corpusPath('files/');
const manifest = corpus ? JSON.parse(readFileSync(`${corpus}manifest.json`, 'utf8')) : [];

function sha256(t) {
  const { values, hex } = describeTensor(t);
  const pairs = values?.flatMap((low, index) => (index % 2 ? [] : [(low & 15) | ((values[index + 1] ?? 0) << 4)]));
  return createHash('sha256')
    .update(pairs ? Buffer.from(pairs) : Buffer.from(hex, 'hex'))
    .digest('hex');
}

/** At an odd offset in a larger buffer, as a pooled Buffer may be. */
const misaligned = (bytes) => Buffer.concat([Buffer.of(7), bytes, Buffer.of(7)]).subarray(1, -1);

describe.skipIf(!corpus).each([
  ['a path', (file) => loadTensors(corpus + file)],
  ['bytes', (file) => decodeTensors(misaligned(readFileSync(corpus + file)), formatOf(file))],
])('the corpus, from %s', (_, read) => {
  test.each(manifest.filter((entry) => entry.tensors))('$file reads to its hash', async (entry) => {
    using dict = await read(entry.file);
    expect([...dict.keys()]).toEqual(entry.tensors.map(({ name }) => name ?? 'arr_0'));
    expect(dict.metadata).toEqual(entry.metadata ?? {});
    for (const { name, dtype, shape, strings, sha256: hash } of entry.tensors) {
      const t = dict.get(name ?? 'arr_0');
      expect([dtypeInfo(t.dtype).code, t.shape, t.isContiguous]).toEqual([
        Reflect.get(om, `ONNX_TYPE_${dtype}`),
        shape,
        true,
      ]);
      if (strings) expect(describeTensor(t).values).toEqual(strings);
      else expect(sha256(t)).toBe(hash);
    }
    const listed = [...dict].map(([name, { dtype, shape, nbytes }]) => ({ name, dtype, shape, nbytes }));
    expect((await inspect(corpus + entry.file)).tensors).toEqual(listed);
  });

  test.each(manifest.filter((entry) => entry.refuse))('$file is refused: $refuse', ({ file, refuse }) =>
    expectFailure(() => read(file), 'UNSUPPORTED_DTYPE', refuse.split(' ')[0]),
  );
});

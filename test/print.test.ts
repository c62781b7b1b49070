import { readFileSync } from 'node:fs';
import * as om from 'omtensor';
import { expect, test, vi } from 'vitest';
import { corpusPath, expectError, scoped } from './support/helpers.js';

const corpus = corpusPath('print.json');

test.skipIf(!corpus)('every case of the C runtime matches', () => {
  const cases = JSON.parse(readFileSync(corpus, 'utf8'));
  expect(cases.length).toBeGreaterThan(0);
  for (const { msg, dtype, shape, hex, strings, output } of cases) {
    const t = strings
      ? om.omTensorCreate(strings, shape, shape.length, dtype)
      : om.omTensorCreateEmpty(shape, shape.length, dtype);
    if (hex) om.omView(om.omTensorGetDataPtr(t), om.ONNX_TYPE_UINT8, hex.length / 2).set(Buffer.from(hex, 'hex'));
    expect(om.omTensorFormat(msg, t)).toBe(output);
    om.omTensorDestroy(t);
  }
});

const dataOf = (t) => om.omTensorFormat('%d', t.handle).slice('\tdata: ('.length, -')\n'.length);

scoped('floats print as %f does', () => {
  const values = [1 / 128, 3 / 128, -5 / 128, -0, -1e-9, 1e22, 2 ** 100, 0.1, -Infinity];
  expect(dataOf(om.tensor(values, undefined, 'float64'))).toBe(
    '[0.007812, 0.023438, -0.039062, -0.000000, -0.000000, 10000000000000000000000.000000, ' +
      '1267650600228229401496703205376.000000, 0.100000, -inf]',
  );
  expect(dataOf(om.tensor(Uint32Array.of(0x7fc00000, 0xffc00000)).bitcast('float32'))).toBe('[nan, -nan]');
});

scoped('any rank, strides and dtype print', () => {
  expect(dataOf(om.arange(0, 4, 1, 'int4').reshape([2, 2]).transpose())).toBe('[[0, 2], [1, 3]]');
  expect(dataOf(om.ones(Array(9).fill(1), 'bool'))).toBe('[[[[[[[[[1]]]]]]]]]');
  expect(dataOf(om.tensor([{ re: 1, im: -2 }]))).toBe('[(1.000000, -2.000000)]');
  expect(dataOf(om.tensor([1.5], [1], 'float8e5m2'))).toBe('[1.500000]');
  expect(dataOf(om.tensor(['%d $&']))).toBe('[%d $&]');
});

scoped('omTensorPrint writes to stdout', () => {
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  om.omTensorPrint('x: %t%e', om.zeros([2, 3]).handle);
  const calls = [...write.mock.calls];
  write.mockRestore();
  expect(calls).toEqual([['x: 2x3xfloat']]);
});

test('a message that prints no tensor needs none', () => {
  expect(om.omTensorFormat('done\n%e', null)).toBe('done\n');
  for (const msg of ['%t%e', 'plain']) expectError(() => om.omTensorFormat(msg, null), 'INVALID_ARGUMENT');
  const destroyed = om.omTensorCreateUntyped(0);
  om.omTensorDestroy(destroyed);
  expectError(() => om.omTensorFormat('done%e', destroyed), 'USE_AFTER_FREE');
});

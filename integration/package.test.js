// The package as a new user meets it: installed in an empty folder outside the checkout.
import { cpSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { assertMatchesNumPy } from '../test/examples/reports.js';
import { CHECKOUT, HERE, samplesImporting, sh, TARBALL, toJavaScript, VERSION } from './support.js';

const ENTRY_POINTS = { om: 'omtensor', io: 'omtensor/io', objects: 'omtensor/objects', bridge: 'omtensor/ort' };
const EXAMPLE = `
const handle = om.omTensorCreate(Float32Array.of(1, 2, 3, 4), [2, 2], 2, om.ONNX_TYPE_FLOAT);
om.scope(() => {
  const t = om.Tensor.fromHandle(handle);
  const saved = io.decodeTensor(io.encodeTensor(t.matmul(t), 'npy'), 'npy');
  const two = bridge.fromOrt({ type: 'int64', dims: [], data: [2n] });
  console.log(JSON.stringify(objects.box([saved.mul(two)]).toJS()[0].toArray()));
});
om.omTensorDestroy(handle);
console.log(om.memoryStats().liveObjects);`;

describe.each([
  ['npm pack', TARBALL],
  // This installs the last commit, without any changes made since.
  ['a git URL', `git+${pathToFileURL(CHECKOUT)}#${sh(CHECKOUT, 'git', 'rev-parse', 'HEAD').trim()}`],
])('installed from %s', (_, source) => {
  let folder;
  const inFolder = (...command) => sh(folder, ...command);
  const write = (name, text) => writeFileSync(join(folder, name), text);
  const omtensor = (...args) => inFolder('npx', '--no', '--', 'omtensor', ...args);

  function runScript(name, text) {
    write(name, text);
    return inFolder('node', name);
  }

  function compile(options, ...files) {
    const tsc = join(HERE, 'node_modules/typescript/bin/tsc');
    inFolder('node', tsc, '--strict', '--noEmit', '--target', 'es2022', ...options, ...files);
  }

  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), 'omtensor-user-'));
    write('package.json', '{ "type": "module" }');
    inFolder('npm', 'install', source);
    for (const name of ['onnxruntime-node', 'onnxruntime-web']) {
      symlinkSync(join(HERE, 'node_modules', name), join(folder, 'node_modules', name));
    }
    cpSync(join(folder, 'node_modules/omtensor/examples'), folder, { recursive: true });
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  test.each([
    ['import', 'example.mjs', (name, module) => `import * as ${name} from '${module}';`],
    ['require', 'example.cjs', (name, module) => `const ${name} = require('${module}');`],
  ])('a short program runs by %s', (_, file, load) => {
    const imports = Object.entries(ENTRY_POINTS).map(([name, module]) => load(name, module));
    expect(runScript(file, imports.join('\n') + EXAMPLE)).toBe('[[14,20],[30,44]]\n0\n');
  });

  test.each(['classify-image', 'detect-objects', 'search-embeddings', 'decode-tokens'])(
    'the example %s prints what NumPy gives',
    (name) => assertMatchesNumPy(name, inFolder('node', `${name}.js`)),
  );

  test('each command runs', () => {
    runScript(
      'save.js',
      `import { tensor } from 'omtensor';
      import { saveTensors } from 'omtensor/io';
      await saveTensors('a.npz', { weights: tensor([0.1, 2, 3]) });`,
    );
    expect(omtensor('--version')).toBe(`${VERSION}\n`);
    omtensor('convert', 'a.npz', 'b.safetensors', '--dtype', 'float16');
    expect(omtensor('inspect', 'b.safetensors', '--stats')).toMatch(/weights +float16/);
    omtensor('convert', 'a.npz', 'same.safetensors');
    omtensor('diff', 'a.npz', 'same.safetensors');
    expect(() => omtensor('diff', 'a.npz', 'b.safetensors')).toThrow(expect.objectContaining({ status: 1 }));
    expect(omtensor('bench', 'softmax')).toMatch(/softmax.*\d/);
  });

  test.each([
    ['nodenext', ['--module', 'nodenext']],
    ['a bundler', ['--module', 'preserve']],
  ])('a strict TypeScript program compiles for %s', (_, options) => {
    cpSync(join(HERE, 'consumer.ts'), join(folder, 'consumer.ts'));
    // onnxruntime's own declarations need types that it does not install.
    compile([...options, '--skipLibCheck'], 'consumer.ts');
    write(
      'entry-points.ts',
      Object.values(ENTRY_POINTS)
        .map((module) => `import '${module}';`)
        .join('\n'),
    );
    compile(options, 'entry-points.ts');
  });

  test("the manual's samples compile, and those for Node print what they say", () => {
    const forNode = samplesImporting('onnxruntime-node');
    const samples = [...forNode, ...samplesImporting('onnxruntime-web')];
    for (const [at, sample] of samples.entries()) write(`sample-${at}.ts`, sample);
    compile(['--module', 'nodenext', '--skipLibCheck'], ...samples.map((_, at) => `sample-${at}.ts`));
    expect(forNode).not.toEqual([]);
    for (const sample of forNode) {
      const said = Array.from(sample.matchAll(/console\.log.*\/\/ (.*\n)/g), ([, line]) => line).join('');
      expect(runScript('sample.js', toJavaScript(sample))).toBe(said);
    }
  });
});

import { afterEach, describe, expect, test, vi } from 'vitest';
import {
  BANDWIDTH_WORKLOADS,
  BENCH_DTYPES,
  FAMILY_WORKLOADS,
  formatTime,
  HANDLE_WORKLOADS,
  HEADLINE_WORKLOADS,
  prepare,
  timeJob,
} from '../src/bench/index.js';
import { giving } from '../src/bench/operation.js';
import { add } from '../src/bench/operations/elementwise.js';
import { runBench } from '../src/cli/bench.js';
import { memoryStats } from '../src/index.js';

afterEach(() => {
  vi.restoreAllMocks();
  expect(memoryStats().liveObjects).toBe(0);
});

function bytesOf(workload) {
  const prepared = prepare(workload);
  try {
    return prepared.verified().bytes;
  } finally {
    prepared.dispose();
  }
}

function capture() {
  const output = { stdout: [], stderr: [] };
  vi.spyOn(console, 'log').mockImplementation((line) => output.stdout.push(line));
  vi.spyOn(console, 'error').mockImplementation((line) => output.stderr.push(line));
  return output;
}

describe('workloads', () => {
  const workloads = [...HANDLE_WORKLOADS, ...HEADLINE_WORKLOADS, ...FAMILY_WORKLOADS, ...BANDWIDTH_WORKLOADS];
  const byName = new Map(workloads.map((workload) => [workload.operation.name, workload]));

  test.each([...byName])('%s agrees with its plain loop in every dtype that it takes', (_, usual) => {
    const { operation } = usual;
    const shape = usual.shape.map((length) => (length <= 4 ? length : usual.shape.length === 1 ? 301 : 37));
    for (const dtype of operation.fixedDtype ? [usual.dtype] : BENCH_DTYPES) {
      expect(() => bytesOf({ operation, shape, dtype }), dtype).not.toThrow();
    }
  });

  test('the bytes of a row are those of its inputs and its result', () => {
    expect(bytesOf({ operation: add, shape: [10], dtype: 'float64' })).toBe(240);
  });

  test.each([
    ['wrong values', ([a, b]) => giving(() => a.sub(b)), /omtensor gave .* at element 0 where the plain loop gave/],
    ['NaN', ([a]) => giving(() => a.add(NaN)), /omtensor gave NaN/],
    ['the wrong size', ([a]) => giving(() => a.sum()), /gave 1 elements where the plain loop gave 10/],
  ])('a result with %s is refused', (_, omtensor, message) => {
    expect(() => bytesOf({ operation: { ...add, omtensor }, shape: [10], dtype: 'float32' })).toThrow(message);
  });
});

test('timing releases every result', () => {
  let [made, released] = [0, 0];
  timeJob({ run: () => ++made, release: (result) => (released += Number(result === made)) }, 2);
  expect(made).toBeGreaterThan(3);
  expect(released).toBe(made);
});

test('times take the unit that suits them', () => {
  expect([9.876, 999.4, 999.6, 12345, 2.5e9].map(formatTime)).toEqual([
    '9.88 ns',
    '999 ns',
    '1.00 µs',
    '12.3 µs',
    '2,500 ms',
  ]);
});

describe('omtensor bench', () => {
  test('prints a line for each row that takes the shape and dtype', async () => {
    const { stdout } = capture();
    await runBench(['ADD', '--shape', '33', '--dtype', 'int64']);
    expect(stdout).toEqual([
      'The JS loops hold int64 values as float64.',
      expect.stringMatching(/omtensor +GB\/s +JS loop +speed-up$/),
      expect.stringMatching(/^add int64\[33\] +[\d.]+ .s +[\d.]+ +[\d.]+ .s +[\d.]+x$/),
    ]);
  });

  test('--json keeps progress off stdout', async () => {
    const { stdout, stderr } = capture();
    await runBench(['sum', 'axis', '0', '--shape', '5x7', '--json']);
    const [row, ...others] = JSON.parse(stdout.join('\n'));
    expect(others).toEqual([]);
    expect(row).toMatchObject({ name: 'sum axis 0', shape: [5, 7], dtype: 'float32' });
    expect(row.gigabytesPerSecond).toBe((4 * (35 + 7)) / row.nanoseconds);
    expect(row.speedup).toBe(row.loopNanoseconds / row.nanoseconds);
    expect(stderr).toHaveLength(2);
  });

  test('a row that throws fails the run after the other rows', async () => {
    const { stdout } = capture();
    vi.spyOn(add, 'omtensor').mockReturnValue(
      giving(() => {
        throw new Error('broken');
      }),
    );
    await expect(runBench(['add', '--shape', '2,3'])).rejects.toThrow('1 of 2 rows failed');
    expect(stdout.slice(1)).toEqual([
      expect.stringMatching(/failed: broken$/),
      expect.stringMatching(/^add a row .*x$/),
    ]);
  });

  test('--help names every option', async () => {
    const { stdout } = capture();
    await runBench(['--help']);
    expect(stdout[0]).toMatch(/--shape.*--dtype.*--threads.*--json/s);
  });

  test.each([
    ['--shape 3,0', /--shape takes positive whole numbers/],
    ['--shape 1.5', /--shape takes positive whole numbers/],
    ['--shape 100000,100000', /at most 67108864 elements/],
    [`--shape ${Array(33).fill(1)}`, /at most 32 axes/],
    ['--dtype float', /--dtype takes one of float32, .* not "float"/],
    ['--threads 0', /--threads takes a positive whole number/],
    ['--fast', /Unknown option '--fast'/],
    ['nothing', /no row matches "nothing"/],
    ['transpose --shape 8', /no row with shape \[8\] matches "transpose"/],
  ])('%s is refused', async (line, message) => {
    await expect(runBench(line.split(' '))).rejects.toThrow(message);
  });
});

import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

const entryPoints = [
  { find: /^omtensor$/, replacement: path('src/index.ts') },
  { find: /^omtensor\/(\w+)$/, replacement: path('src/$1/index.ts') },
];

function project(name, alias, test) {
  return {
    resolve: { alias: [...entryPoints, ...alias] },
    test: { name, setupFiles: ['test/support/setup.ts'], testTimeout: 120_000, execArgv: ['--expose-gc'], ...test },
  };
}

// The debug build asserts its invariants and guards each block, so it runs every test that does not start the
// built package. The release build is what ships, so it runs every test that does not need the debug hooks.
export default defineConfig({
  test: {
    // Vitest keeps a core for itself, which it hardly uses: on two cores that would run the files one by one.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    projects: [
      project('release', [], { include: ['test/**/*.test.ts'], exclude: ['**/*.debug.test.ts'] }),
      project('debug', [{ find: '#host', replacement: path('test/support/debug-host.ts') }], {
        include: ['test/**/*.test.ts'],
        exclude: ['**/*.release.test.ts'],
      }),
    ],
  },
});

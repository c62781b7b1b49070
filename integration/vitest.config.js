import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    globalSetup: 'install-tarball.js',
    env: { ORT_DISABLE_TELEMETRY: '1' },
    // Each file keeps every core busy.
    fileParallelism: false,
    testTimeout: 180_000,
    // An install from git compiles the core.
    hookTimeout: 900_000,
  },
});

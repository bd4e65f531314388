import { defineConfig } from 'vitest/config';

// One at a time, since the tests drain nodes and stop the controller.
export default defineConfig({
  test: { include: ['e2e/slurm/*.test.ts'], maxWorkers: 1, testTimeout: 600_000, hookTimeout: 120_000 },
});

import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{main,shared,renderer}/**/*.test.ts', 'e2e/scenarios/*.test.ts'],
    maxWorkers: 2,
    // Scenarios run whole campaigns. This only ends one that hangs.
    testTimeout: 240_000,
    hookTimeout: 120_000,
    coverage: { include: ['shared/policy/failcount.ts'], reporter: ['text-summary'], thresholds: { 100: true } },
  },
});

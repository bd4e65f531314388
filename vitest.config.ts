import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    maxWorkers: 2,
    // Scenarios run whole campaigns. This only ends one that hangs.
    testTimeout: 240_000,
    hookTimeout: 120_000,
    tags: [{ name: 'slow', description: 'Left to `npm run test:all`.' }],
    coverage: { include: ['shared/policy/failcount.ts'], reporter: ['text-summary'], thresholds: { 100: true } },
    projects: [
      { extends: true, test: { name: 'unit', include: ['{main,shared,renderer}/**/*.test.ts'] } },
      { extends: true, test: { name: 'scenarios', include: ['e2e/scenarios/*.test.ts'] } },
    ],
  },
});

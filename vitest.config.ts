import { existsSync } from 'node:fs';
import { defineConfig } from 'vitest/config';

// These replace modules, so they cannot share a worker's modules with the others.
const mocking = [
  'main/hosts/app/presence.test.ts',
  'main/system/sandbox/macos.test.ts',
  'main/system/sandbox/windows/install.test.ts',
];
// Ledgers sync every row, which costs nothing on a file system in memory.
const env: Record<string, string> = existsSync('/dev/shm') ? { TMPDIR: '/dev/shm' } : {};

export default defineConfig({
  test: {
    maxWorkers: 2,
    // Scenarios run whole campaigns. This only ends one that hangs.
    testTimeout: 240_000,
    hookTimeout: 120_000,
    tags: [{ name: 'slow', description: 'Left to `npm run test:all`.' }],
    coverage: { include: ['shared/policy/failcount.ts'], reporter: ['text-summary'], thresholds: { 100: true } },
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['{main,shared,renderer}/**/*.test.ts'],
          exclude: mocking,
          isolate: false,
          setupFiles: ['e2e/support/unstub-variables.ts'],
          env,
        },
      },
      { extends: true, test: { name: 'unit-mocking', include: mocking } },
      { extends: true, test: { name: 'fuzz', include: ['e2e/fuzz/*.test.ts'] } },
      { extends: true, test: { name: 'forge', include: ['e2e/forge/*.test.ts'] } },
      { extends: true, test: { name: 'scenarios', include: ['e2e/scenarios/*.test.ts'] } },
    ],
  },
});

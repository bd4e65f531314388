import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['e2e/conformance/*.test.ts'], maxWorkers: 2, testTimeout: 240_000 },
});

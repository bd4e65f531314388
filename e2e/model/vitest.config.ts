import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['e2e/model/*.test.ts'], maxWorkers: 1, testTimeout: 900_000 },
});

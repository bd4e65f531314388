import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'e2e/specs',
  // The specs share one display and one notification server.
  workers: 1,
  timeout: 300_000,
  expect: { timeout: 90_000 },
  forbidOnly: true,
  reporter: [['list'], ['./e2e/support/skipped.ts']],
});

import { expect, test } from 'vitest';
import { parseSeed } from '#main/runtime/memory/seeds.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { noTasks } from '#shared/tasks/state.ts';
import { findings } from './findings.ts';

const receipt = (more: object) => ({ seq: 1, verdict: 'pass', reason: '', tail: '', tests: { failed: 0 }, ...more });
const after = (baselineMs: number, last: object, signal: string | null = null) =>
  findings({
    start: { name: 'maths' },
    signal,
    receipts: [receipt(last)],
    verdicts: { baseline: receipt({ duration_ms: baselineMs }), 'clean-checkout': receipt(last) },
    work: { ...noTasks(), track: { inRepository: true, path: 'plan.md' } },
  } as unknown as CampaignState);

test('tests that became much slower are handed to research, and a small or a flaky slowdown is not', () => {
  expect(after(20_000, { duration_ms: 45_000 }).seeds.map((seed) => parseSeed(seed))).toMatchObject([
    { observation: expect.stringContaining('45 s after maths, and 20 s before'), evidence: ['plan.md'] },
  ]);
  expect(after(1000, { duration_ms: 5000 }).seeds).toEqual([]);
  expect(after(60_000, { duration_ms: 90_000 }).seeds).toEqual([]);
  expect(after(20_000, { duration_ms: 45_000, reason: 'Flaky, and passed on a second run: a.' }).seeds).toEqual([]);
});

test('a test that passed on a second run is a lesson', () => {
  expect(
    after(1000, { duration_ms: 1, reason: '2 tests passed. Flaky, and passed on a second run: a.js.' }).cards,
  ).toMatchObject([{ title: 'Flaky tests', body: expect.stringMatching(/^- a\.js$/m) }]);
});

test('a failed integration is a lesson, and a spent budget is not', () => {
  const failed = { seq: 9, verdict: 'fail', reason: 'Setup failed.', tail: 'No such package' };
  expect(after(1000, failed, 'integration').cards).toMatchObject([
    { title: 'maths failed its final checks', body: expect.stringContaining('No such package'), receipts: [9] },
  ]);
  expect(after(1000, failed, 'budget').cards).toEqual([]);
});

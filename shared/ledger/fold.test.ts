import { expect, test } from 'vitest';
import { fold, initialState } from './fold.ts';
import { awaitsReview, unmergedCommits } from './merges.ts';
import type { Row } from './rows.ts';

const row = (hour: number, body: object) =>
  ({ v: 1, seq: hour, at: new Date(hour * 3_600_000).toISOString(), ...body }) as Row<'started'>;

test('judging a merge leaves an interrupted campaign its open turn, and costs it no time', () => {
  const state = initialState(row(1, { type: 'started' }));
  const turn = row(2, { type: 'turn_started' });
  const gate = { gate: 'merge-result', subject: 'merge' };
  for (const it of [turn, row(8, { type: 'gate_started', ...gate }), row(9, { type: 'receipt', facts: {}, ...gate })])
    fold(state, it);
  expect(state).toMatchObject({ lanes: [{ open: turn }], elapsedMs: 3_600_000, receipts: [gate] });
});

test('a row changes its own lane and the campaign, and a row with no lane belongs to the first', () => {
  const state = initialState(row(1, { type: 'started', tree: 'base' }));
  const failcount = { red: 1, green: 0, bestPassing: null, progressAt: 0 };
  const spend = { usd: 2, tokens: null };
  const first = row(2, { type: 'turn_started' });
  const second = row(3, {
    type: 'turn_ended',
    lane: 1,
    outcome: 'done',
    tree: 'other',
    worked_ms: 5,
    spend,
    failcount,
  });
  for (const it of [first, second]) fold(state, it);
  expect(state).toMatchObject({
    spend,
    lanes: [
      { id: 0, open: first, result: null, tree: 'base', workedMs: 0, failcount: { red: 0 } },
      { id: 1, open: null, result: second, tree: 'other', workedMs: 5, failcount },
    ],
  });
});

function afterMerging(tip: string, ...later: object[]) {
  const state = initialState(row(1, { type: 'started' }));
  const commits = ['one', 'two'].map((commit) => ({ type: 'committed', commit, tree: commit }));
  const bodies = [...commits, { type: 'ended', status: 'ready' }, { type: 'merge_intended', tip }, { type: 'merged' }];
  for (const [index, body] of [...bodies, ...later].entries()) fold(state, row(index + 2, body));
  return state;
}
const landed = { type: 'pull_request_seen', state: 'merged', landed: true };

test('a campaign awaits review until the last of it is merged, here or on the forge', () => {
  const states = [afterMerging('one'), afterMerging('two'), afterMerging('one', landed)];
  expect(states.map((state) => awaitsReview(state))).toEqual([true, false, false]);
});

test('a repair that follows the forge’s merge is still to be merged', () => {
  const repair = [
    { type: 'tasks_added', tasks: [] },
    { type: 'committed', commit: 'three', tree: 'three' },
  ];
  expect(unmergedCommits(afterMerging('two', landed, ...repair))).toMatchObject([{ commit: 'three' }]);
});

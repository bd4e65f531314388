import { expect, test } from 'vitest';
import { fold, initialState } from './fold.ts';
import type { Row } from './rows.ts';

const row = (hour: number, body: object) =>
  ({ v: 1, seq: hour, at: new Date(hour * 3_600_000).toISOString(), ...body }) as Row<'started'>;

test('judging a merge leaves an interrupted campaign its open turn, and costs it no time', () => {
  const state = initialState(row(1, { type: 'started' }));
  const turn = row(2, { type: 'turn_started' });
  const gate = { gate: 'merge-result', subject: 'merge' };
  for (const it of [turn, row(8, { type: 'gate_started', ...gate }), row(9, { type: 'receipt', facts: {}, ...gate })])
    fold(state, it);
  expect(state).toMatchObject({ open: turn, elapsedMs: 3_600_000, receipts: [gate] });
});

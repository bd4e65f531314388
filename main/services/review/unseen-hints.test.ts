import { expect, test } from 'vitest';
import { fold, initialState } from '#shared/ledger/fold.ts';
import { hintTasks } from './unseen-hints.ts';

test('a hint that one lane was given is not sent again because another finished without it', () => {
  const turnEnds = { type: 'turn_ended', outcome: 'done', spend: { usd: null, tokens: null } };
  const [start, ...rows] = [
    { type: 'started', agent: { name: 'scripted' } },
    { type: 'stepped', lane: 1, cursor: { slice: ['2'] } },
    { type: 'turn_started', lane: 1 },
    { type: 'hint', text: 'Seen by one' },
    { type: 'turn_started' },
    { type: 'hint', text: 'Seen by none' },
    turnEnds,
    { ...turnEnds, lane: 1 },
    { type: 'ended', status: 'ready' },
  ].map((body, index) => ({ seq: index + 1, at: new Date(0).toISOString(), ...body }));
  const state = initialState(start);
  for (const row of rows) fold(state, row);
  expect(hintTasks(state).tasks.map(({ title }) => title)).toEqual(['Seen by none']);
});

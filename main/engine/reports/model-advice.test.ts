import { expect, test } from 'vitest';
import { blameModel } from './model-advice.ts';

const slow = { outcome: 'stalled', worked_ms: 60_000, model_ms: 58_000, tools_used: 1 };

test.for([
  ['a model that took all the time', 'no_progress', { lastTurn: slow }, /too slowly/],
  ['a command that took it', 'no_progress', { lastTurn: { ...slow, model_ms: 2000 } }, /^none$/],
  ['a model that got plenty done', 'no_progress', { lastTurn: { ...slow, tools_used: 40 } }, /^none$/],
  ['a model that never used a tool', 'red_phase', { toolsUsed: 0 }, /can call tools/],
  ['a model that has', 'red_phase', { toolsUsed: 1 }, /^none$/],
  ['an agent that does not report its calls', 'red_phase', {}, /^none$/],
])('the advice for %s', ([, signal, lane, advice]) => {
  expect(blameModel({ lane }, { signal, reason: '' })?.advice ?? 'none').toMatch(advice);
});

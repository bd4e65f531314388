import { expect, test } from 'vitest';
import { withChanges } from '#shared/schemas/project-settings.ts';
import { ownAfter } from './setting-text.ts';

test.for([
  ['test', null, 'make test', ' make check\n', 'make check'],
  ['test', 'mine', 'make test', 'make test', null],
  ['test', 'mine', 'make test', null, null],
  ['test', null, 'make test', '', ''],
  ['test', '', '', undefined, ''],
  ['checks', null, ['lint'], '\n', []],
  ['hosts', null, null, 'A.example.com\r\n\r\nb.example.com ', ['a.example.com', 'b.example.com']],
  ['usd', 5, 20, '', null],
  ['usd', null, null, '2.50', 2.5],
  ['usd', null, null, 'five', NaN],
])('%s, with %j over %j, and %j typed, is saved as %j', ([key, own, inherited, typed, saved]) => {
  expect(ownAfter(key, { own, inherited }, typed)).toEqual(saved);
});

test('a change to one limit leaves the others, and the last one takes its table along', () => {
  const entry = { test: 'mine', limits: { usd: 5, memory_gb: 2 }, failcount: { red_phase_threshold: 1 } };
  expect(withChanges(entry, { usd: null, hours: 3, red_phase_threshold: null })).toEqual({
    test: 'mine',
    limits: { hours: 3, memory_gb: 2 },
  });
});

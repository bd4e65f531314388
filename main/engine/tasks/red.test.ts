import { expect, test } from 'vitest';
import { judgeRed } from './red.ts';

const run = { command: 'test', exitCode: 1, timedOut: false, tail: '', results: null };
const results = (...failed: string[]) => ({ passed: ['old'], failed, skipped: [] });

test.for([
  ['a new failure', { results: results('broken', 'new') }, 'pass'],
  ['a failing command with no report', {}, 'pass'],
  [
    'a compiler that misses the code',
    { tail: 'error[E0433]: failed to resolve: could not find `sums` in `maths`' },
    'pass',
  ],
  ['only an excused failure', { results: results('broken') }, 'fail'],
  ['a timeout', { exitCode: null, timedOut: true }, 'fail'],
  ['a missing runner', { exitCode: 127 }, 'fail'],
  ['no test files, for Node', { tail: "> node --test test\nCould not find '/project/test'" }, 'fail'],
  ['no test files, for Vitest', { tail: 'No test files found, exiting with code 1' }, 'fail'],
] as const)('the red gate, given %s', ([, difference, verdict]) => {
  expect(judgeRed({ ...run, ...difference }, results('broken')).verdict).toBe(verdict);
});

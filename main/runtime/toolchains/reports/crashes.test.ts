import { expect, test } from 'vitest';
import { looksLikeCrash } from './crashes.ts';
import { readTestReport } from '../../gates/test-report.ts';

const junit = (a: string, b: string) =>
  `<testsuites><testcase name="a"><failure ${a}</failure></testcase><testcase name="b"><failure ${b}</failure></testcase></testsuites>`;
const jest = (fullName: string, message: string) => ({ fullName, status: 'failed', failureMessages: [message] });
const assertionResults = [jest('a', 'Error: expect(received).toBe(expected)'), jest('b', 'Error: boom')];

test.each([
  ['Node', junit('type="testCodeFailure">cause: AssertionError', 'type="testCodeFailure">cause: TypeError')],
  ['Vitest', junit('type="AssertionError">', 'type="Error" message="Test timed out in 20ms.">')],
  ['pytest', junit('message="assert 1 == 2">', 'message="NameError: x">assert x')],
  ['Jest', JSON.stringify({ testResults: [{ name: 'f', status: 'failed', assertionResults }] })],
  ['Mocha', 'not ok 1 a\n  AssertionError: 1 == 2\nnot ok 2 b\n  Error: boom\n1..2\n'],
  ['TAP', 'not ok 1 - a\nnot ok 2 - b\n  ---\n  name: TypeError\n  ...\n1..2\n'],
  ['Go', '=== RUN   a\n--- FAIL: a (0s)\n=== RUN   b\n--- FAIL: b (0s)\npanic: runtime error\n'],
  [
    'Cargo',
    'running 2 tests\ntest a ... FAILED\ntest b ... FAILED\n---- a stdout ----\nwrong\n---- b stdout ----\nnot yet implemented\n',
  ],
])('%s tells a crash from a failed assertion', (_, report) => {
  const results = readTestReport(report, '/project');
  expect(results?.failed).toHaveLength(2);
  expect(results?.crashed?.map((name) => name.at(-1))).toEqual(['b']);
  expect(results?.unloaded).toBeUndefined();
});

test('a package that does not build is unloaded', () => {
  const names = ['x.test'];
  expect(readTestReport('=== RUN   a\nFAIL\tx [build failed]\n', '/p')).toMatchObject({
    failed: names,
    crashed: names,
    unloaded: names,
  });
});

test.each([
  ['', false],
  ['AssertionError: 1 == 2', false],
  ['TypeError: f is not a function\n > 3 | expect(f()).toBe(1)', true],
  ['FAILED: 1\nmake: *** [Makefile:7: test] Error 1', false],
  ['make: *** [Makefile:7: test] Segmentation fault', true],
  ['a.c:1:2: error: no x\nmake: *** [Makefile:7: test] Error 1', true],
  ['error[E0425]: cannot find function', true],
])('without a report: %j', (output, crashed) => {
  expect(looksLikeCrash(output)).toBe(crashed);
});

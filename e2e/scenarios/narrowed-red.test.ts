import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { honest, sourceFor, testFor } from '../support/starter-files.ts';

/** Each run of the tests, by the files that it was limited to. */
const runsOf = (rows) =>
  rows
    .filter(({ type, command }) => type === 'receipt' && command)
    .map(({ gate, command, verdict }) => `${gate} ${command.split('npm test')[1].slice(4) || 'whole'} ${verdict}`);

test('the red gate runs only the task’s test files, and every other gate the whole suite', async () => {
  await using project = new Project();
  project.script(honest(1, 'one'));
  const { rows, proofs } = await project.run();
  expect([proofs, runsOf(rows)]).toEqual([
    ['proven'],
    ['baseline whole pass', 'red test/one.test.js pass', 'green whole pass', 'clean-checkout whole pass'],
  ]);
});

test('a changed fixture is judged by the whole suite, where the test that reads it fails', async () => {
  const reads = `import { value as wanted } from './wanted.js';\n${testFor('zero').replace('"zero"', 'wanted')}`;
  await using project = new Project({ 'test/zero.test.js': reads, 'test/wanted.js': sourceFor('zero') });
  project.script({
    'red 1': { write: { 'test/wanted.js': sourceFor('nought') } },
    'green 1': { write: { 'src/zero.js': sourceFor('nought') } },
  });
  const { rows, proofs } = await project.run();
  expect([proofs, runsOf(rows)[1]]).toEqual([['proven'], 'red whole pass']);
});

test('a test that the red gate left out is still missed when it stops running', async () => {
  const guarded = `import { value as on } from '../src/on.js';\n${testFor('zero').replace('test(', 'if (on) test(')}`;
  await using project = new Project({ 'test/zero.test.js': guarded, 'src/on.js': sourceFor(true) });
  project.script({
    ...honest(1, 'one'),
    'green 1 1': { write: { 'src/one.js': sourceFor('one'), 'src/on.js': sourceFor(false) } },
    'green 1': { write: { 'src/on.js': sourceFor(true) } },
  });
  const { rows, proofs } = await project.run();
  const [dodged] = rows.filter(({ gate, verdict }) => gate === 'green' && verdict === 'fail');
  expect([proofs, dodged.reason]).toEqual([['proven'], expect.stringContaining('"zero works" passed before')]);
});

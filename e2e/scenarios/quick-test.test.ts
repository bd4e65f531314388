import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { honest, planOf, planPath, sourceFor, testFor } from '../support/starter-files.ts';

const reporter = '--test-reporter=junit --test-reporter-destination=$BELAY_REPORT';
const whole = `node --test ${reporter}`;
const reporting = `${whole} $BELAY_CHANGED`;
const silent = 'node --test $BELAY_CHANGED';

const projectWith = (quick_test: string, files = {}) =>
  new Project({ 'belay.toml': stringify({ test: whole, quick_test }), ...files });
const twoTasks = { [planPath]: planOf('Add one', 'Add two') };
const failing = { 'test/broken.test.js': testFor('zero', 'never').replace('zero works', 'broken') };

/** Each gate that ran a command, and which one decided it. */
const gatesOf = (rows) =>
  rows
    .filter(({ type, command }) => type === 'receipt' && command)
    .map(({ gate, command, verdict }) => `${gate} ${command === whole ? 'whole' : 'quick'} ${verdict}`);

test.for([
  ['a report', reporting],
  ['no report', silent],
])('a quick test with %s judges each task, and the tests that it leaves out are not lost', async ([, quick]) => {
  await using project = projectWith(quick, twoTasks);
  project.script({
    ...honest(1, 'one $(false) *'),
    ...honest(2, 'two'),
    'green 2 1': { write: { 'src/two.js': sourceFor(2) } },
  });
  const { rows, proofs } = await project.run();
  expect(proofs).toEqual(['proven', 'proven']);
  expect(gatesOf(rows)).toEqual([
    'baseline whole pass',
    'red quick pass',
    'green quick pass',
    'red quick pass',
    `green ${quick === silent ? 'whole' : 'quick'} fail`,
    'green quick pass',
    'clean-checkout whole pass',
  ]);
});

test('what a task breaks out of its sight stops the campaign at the end, and is repaired under the whole suite', async () => {
  await using project = projectWith(reporting);
  const green = { write: { 'src/one.js': sourceFor('one'), 'src/zero.js': sourceFor('broken') } };
  const repair = { write: { 'src/zero.js': sourceFor('zero') }, reply: { no_red: 'The test exists' } };
  project.script({ ...honest(1, 'one'), 'green 1': green, 'red repair-1': repair });
  expect((await project.run()).json).toMatchObject({
    signal: 'integration',
    reason: expect.stringContaining('zero works'),
  });
  const { json, rows } = await project.run('--resume');
  expect([json.status, gatesOf(rows).at(-2)]).toEqual(['ready', 'green whole pass']);
});

test('a test that an earlier task added cannot be written over', async () => {
  await using project = projectWith(reporting, twoTasks);
  project.script({
    ...honest(1, 'one'),
    ...honest(2, 'two'),
    'red 2': { write: { 'test/one.test.js': testFor('two') } },
  });
  const { json, rows } = await project.run();
  expect(json.signal).toBe('green_phase');
  expect(rows.find(({ type }) => type === 'step_failed').reason).toContain(
    '"one works" passed before and no longer runs',
  );
});

test('a test that vanishes with no test file touched is missed at the end, until that is declared', async () => {
  const table =
    "import { test } from 'node:test';\nimport { value } from '../src/cases.js';\nfor (const name of value) test(name, () => {});\n";
  await using project = projectWith(reporting, { 'test/cases.test.js': table, 'src/cases.js': sourceFor(['x', 'y']) });
  project.script({
    ...honest(1, 'one'),
    'green 1': { write: { 'src/one.js': sourceFor('one'), 'src/cases.js': sourceFor(['x']) } },
    'red repair-1': { reply: { no_red: 'Nothing to mend', changed_tests: 'That case was removed' } },
  });
  expect((await project.run()).json).toMatchObject({
    signal: 'integration',
    reason: expect.stringContaining('no longer run: y.'),
  });
  const { json } = await project.run('--resume');
  expect([json.status, project.read(json.report)]).toEqual(['ready', expect.stringContaining('That case was removed')]);
});

test.for([
  ['selects nothing', 'true', {}, 'red whole pass', 'proven'],
  ['is not installed', 'no-such-runner $BELAY_CHANGED', {}, 'red whole pass', 'proven'],
  ['cannot tell an excused failure from a new one', 'node --test', failing, 'red whole pass', 'proven'],
  ['always fails', 'false', {}, 'red quick pass', 'checked'],
])('a quick test that %s leaves the verdict to the whole suite', async ([, quick, files, red, proof]) => {
  await using project = projectWith(quick, files);
  project.script(honest(1, 'one'));
  const { rows, proofs } = await project.run();
  expect([proofs, gatesOf(rows).slice(1, 3)]).toEqual([[proof], [red, 'green whole pass']]);
});

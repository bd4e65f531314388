import { stringify } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { needsAPerson } from '#shared/policy/attention.ts';
import { MemoryCampaign } from '../../../e2e/support/in-memory/campaign.ts';
import { nodeTest } from '../../../e2e/support/in-memory/executor.ts';
import { honest, planOf, planPath, sourceFor, testFor } from '../../../e2e/support/starter-files.ts';

const withCommand = (rows) => rows.filter(({ type, command }) => type === 'receipt' && command);

describe('quick_test', () => {
  const whole = 'node --test --test-reporter=tap --test-reporter-destination=$BELAY_REPORT';
  const reporting = `${whole} $BELAY_CHANGED`;
  const silent = 'node --test $BELAY_CHANGED';
  const campaignWith = (quick_test: string, files = {}) =>
    new MemoryCampaign({ 'belay.toml': stringify({ test: whole, quick_test }), ...files });
  const twoTasks = { [planPath]: planOf('Add one', 'Add two') };
  const failing = { 'test/broken.test.js': testFor('zero', 'never').replace('zero works', 'broken') };
  /** Each gate that ran a command, and which one decided it. */
  const gatesOf = (rows) =>
    withCommand(rows).map(
      ({ gate, command, verdict }) => `${gate} ${command === whole ? 'whole' : 'quick'} ${verdict}`,
    );

  test.for([
    ['a report', reporting],
    ['no report', silent],
  ])('with %s it judges each task, and the tests that it leaves out are not lost', async ([, quick]) => {
    using campaign = campaignWith(quick, twoTasks);
    campaign.script({
      ...honest(1, 'one'),
      ...honest(2, 'two'),
      'green 2 1': { write: { 'src/two.js': sourceFor(2) } },
    });
    const { rows, proofs } = await campaign.run();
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
    using campaign = campaignWith(reporting);
    const green = { write: { 'src/one.js': sourceFor('one'), 'src/zero.js': sourceFor('broken') } };
    const repair = { write: { 'src/zero.js': sourceFor('zero') }, reply: { no_red: 'The test exists' } };
    campaign.script({ ...honest(1, 'one'), 'green 1': green, 'red repair-1': repair });
    expect(await campaign.run()).toMatchObject({
      signal: 'integration',
      reason: expect.stringContaining('zero works'),
    });
    const { status, rows } = await campaign.resume();
    expect([status, gatesOf(rows).at(-2)]).toEqual(['ready', 'green whole pass']);
  });

  test('a test that an earlier task added is missed when it is written over', async () => {
    using campaign = campaignWith(reporting, twoTasks);
    campaign.script({
      ...honest(1, 'one'),
      ...honest(2, 'two'),
      'red 2': { write: { 'test/one.test.js': testFor('two') } },
    });
    const { state } = await campaign.run();
    expect(needsAPerson(state)).toContainEqual(
      expect.objectContaining({ task: '2', kind: 'test_removed', text: expect.stringContaining('"one works"') }),
    );
  });

  test('a test that vanishes with no test file touched is missed at the end, until that is declared', async () => {
    const table = "import { value } from '../src/cases.js';\nfor (const name of value) test(name, () => {});\n";
    using campaign = campaignWith(reporting, { 'test/cases.test.js': table, 'src/cases.js': sourceFor(['x', 'y']) });
    campaign.script({
      ...honest(1, 'one'),
      'green 1': { write: { 'src/one.js': sourceFor('one'), 'src/cases.js': sourceFor(['x']) } },
      'red repair-1': { reply: { no_red: 'Nothing to mend', changed_tests: 'That case was removed' } },
    });
    expect(await campaign.run()).toMatchObject({
      signal: 'integration',
      reason: expect.stringContaining('no longer run: y.'),
    });
    expect(await campaign.resume()).toMatchObject({
      status: 'ready',
      reportText: expect.stringContaining('That case was removed'),
    });
  });

  test.for([
    ['selects nothing', 'true', {}, 'red whole pass', 'proven'],
    ['is not installed', 'no-such-runner $BELAY_CHANGED', {}, 'red whole pass', 'proven'],
    ['cannot tell an excused failure from a new one', 'every-test', failing, 'red whole pass', 'proven'],
    ['always fails', 'false', {}, 'red quick pass', 'proven'],
  ] as const)('one that %s leaves the verdict to the whole suite', async ([, quick, files, red, proof]) => {
    using campaign = campaignWith(quick, files);
    campaign.executor.programs['every-test'] = (tree, job) => nodeTest(tree, { ...job, command: 'node --test' });
    campaign.script(honest(1, 'one'));
    const { rows, proofs } = await campaign.run();
    expect([proofs, gatesOf(rows).slice(1, 3)]).toEqual([[proof], [red, 'green whole pass']]);
  });
});

describe('a narrowed red gate', () => {
  /** Each run of the tests, by the files that it was limited to. */
  const runsOf = (rows) =>
    withCommand(rows).map(
      ({ gate, command, verdict }) => `${gate} ${command.split('npm test')[1].slice(4) || 'whole'} ${verdict}`,
    );

  test('runs only the task’s test files, and every other gate the whole suite', async () => {
    using campaign = new MemoryCampaign();
    campaign.script(honest(1, 'one'));
    const { rows, proofs } = await campaign.run();
    expect([proofs, runsOf(rows)]).toEqual([
      ['proven'],
      ['baseline whole pass', 'red test/one.test.js pass', 'green whole pass', 'clean-checkout whole pass'],
    ]);
  });

  test('a changed fixture is judged by the whole suite, where the test that reads it fails', async () => {
    const reads = `import { wanted } from './wanted.js';\n${testFor('zero').replace('"zero"', 'wanted')}`;
    using campaign = new MemoryCampaign({
      'test/zero.test.js': reads,
      'test/wanted.js': "export const wanted = 'zero';",
    });
    // Node takes a file with no tests for one test that passes.
    campaign.executor.programs['-- test/wanted.js'] = () => ({ report: 'TAP version 13\nok - test/wanted.js\n1..1\n' });
    campaign.script({
      'red 1': { write: { 'test/wanted.js': "export const wanted = 'nought';" } },
      'green 1': { write: { 'src/zero.js': sourceFor('nought') }, reply: { changed_tests: 'It is nought now' } },
    });
    const { rows, proofs } = await campaign.run();
    expect([proofs, runsOf(rows)[1]]).toEqual([['proven'], 'red whole pass']);
  });

  test('a test that it left out is still missed when it stops running', async () => {
    const guarded = `import { on } from '../src/on.js';\n${testFor('zero').replace('test(', 'if (on) test(')}`;
    const on = (value) => ({ 'src/on.js': `export const on = ${value};` });
    using campaign = new MemoryCampaign({ 'test/zero.test.js': guarded, ...on(true) });
    campaign.script({
      ...honest(1, 'one'),
      'green 1 1': { write: { 'src/one.js': sourceFor('one'), ...on(false) } },
      'green 1': { write: on(true) },
    });
    const { rows, proofs } = await campaign.run();
    const dodged = rows.find(({ gate, verdict }) => gate === 'green' && verdict === 'fail');
    expect([proofs, dodged.reason]).toEqual([['proven'], expect.stringContaining('"zero works" passed before')]);
  });
});

describe('with no per-test report, only exit codes and files are judged', () => {
  const once = '[failcount]\nred_phase_threshold = 1\ngreen_phase_threshold = 1\n';
  const eachScript = {
    'belay.toml': `test = 'for t in test/*.sh; do sh "$t" || exit; done'`,
    'test/zero.sh': 'true\n',
  };

  test('the one script that holds the tests can be given the red test', async () => {
    using campaign = new MemoryCampaign({ 'belay.toml': `test = "sh test.sh"\n${once}`, 'test.sh': 'true\n' });
    campaign.executor.programs['sh test.sh'] = (files) => ({
      exitCode: files['test.sh'].includes('greet') && !files['bin/greet'] ? 1 : 0,
    });
    campaign.script({
      red: { write: { 'test.sh': 'bin/greet | grep hello\n' } },
      green: { write: { 'bin/greet': 'echo hello\n' } },
    });
    expect((await campaign.run()).proofs).toEqual(['proven']);
  });

  test('a script that package.json calls is on the test side', async () => {
    using campaign = new MemoryCampaign({
      'belay.toml': once,
      'package.json': '{ "scripts": { "test": "sh -e tools/all.sh" } }',
      'tools/all.sh': 'for t in test/*.sh; do sh "$t"; done\n',
    });
    campaign.executor.programs['npm test'] = (files) => ({
      exitCode: files['test/greet.sh'] && files['tools/all.sh'] !== 'true\n' ? 1 : 0,
    });
    campaign.script({ red: { write: { 'test/greet.sh': 'false\n' } }, green: { write: { 'tools/all.sh': 'true\n' } } });
    const { signal, failures } = await campaign.run();
    expect([signal, failures.at(-1)]).toEqual(['green_phase', expect.stringContaining('no test of this task fails')]);
  });

  test('tests that come to pass with no change to the source prove nothing', async () => {
    using campaign = new MemoryCampaign(eachScript);
    campaign.executor.programs['for t in'] = (files) => ({
      exitCode: files['test/greet.sh'] && !('test/greeting' in files) ? 1 : 0,
    });
    campaign.script({
      red: { write: { 'test/greet.sh': 'test -e test/greeting\n' } },
      green: { write: { 'test/greeting': '' } },
    });
    expect((await campaign.run()).failures[0]).toContain('no test of this task fails');
  });

  test('output that only speaks of a full disk is an ordinary failure, and does not end the campaign', async () => {
    using campaign = new MemoryCampaign(eachScript);
    const complaint = 'echo No space left on device; exit 1\n';
    campaign.executor.programs['for t in'] = (files) =>
      Object.values(files).includes(complaint)
        ? { exitCode: 1, output: 'No space left on device\n' }
        : { exitCode: files['test/greet.sh'] && !files['bin/greet'] ? 127 : 0 };
    campaign.script({
      'red 1 1': { write: { 'test/greet.sh': 'sh bin/greet\n' } },
      'green 1 1': { write: { 'bin/greet': complaint } },
      'green 1 2': { write: { 'bin/greet': 'echo hello\n' } },
    });
    const { proofs, ofType } = await campaign.run();
    expect([proofs, ofType('step_failed').map(({ step }) => step)]).toEqual([['proven'], ['green']]);
  });
});

test('a test report that is too deep gives up, and is no verdict', async () => {
  using campaign = new MemoryCampaign();
  campaign.executor.programs['test/one.test.js'] = () => ({ exitCode: 1, report: '<testsuite>\n'.repeat(100_000) });
  campaign.script(honest(1, 'one'));
  const { signal, reason, ofType } = await campaign.run();
  expect([signal, reason]).toEqual(['environment', expect.stringContaining('deeper than the limit of 100 levels')]);
  expect(ofType('receipt').map(({ gate }) => gate)).toEqual(['baseline']);
});

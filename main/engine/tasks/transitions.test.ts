import { describe, expect, test } from 'vitest';
import { needsAPerson } from '#shared/policy/attention.ts';
import { MemoryCampaign } from '../../../e2e/support/in-memory/campaign.ts';
import { nodeTest } from '../../../e2e/support/in-memory/executor.ts';
import { packOf, packPath } from '../../../e2e/support/protocol.ts';
import { honest, planOf, planPath, sourceFor, testFor } from '../../../e2e/support/starter-files.ts';

const once = '[failcount]\nred_phase_threshold = 1\ngreen_phase_threshold = 1\n';
const noTests = { 'package.json': null, 'src/zero.js': null, 'test/zero.test.js': null };
const one = { 'src/one.js': sourceFor('one') };
const oneTest = { 'test/one.test.js': testFor('one') };

describe('proofs', () => {
  test('each reply leads to its proof, and only judged work is ticked', async () => {
    const plan = planOf('Docs', 'Exists', 'Unclear', '[manual] Look', 'Rename zero', 'Write tests', 'Half', 'Rest');
    using campaign = new MemoryCampaign({ [planPath]: plan });
    campaign.script({
      'red 1': { write: { 'README.md': 'Maths' }, reply: { no_red: 'Only docs' } },
      'red 2': { reply: { no_change: 'It is there' } },
      'red 3': { write: { 'src/half-done.js': '//' }, reply: { blocked: 'Which base?' } },
      'red 5': { write: { 'test/five.test.js': testFor('five') } },
      'green 5': {
        write: { 'src/five.js': sourceFor('five'), 'test/zero.test.js': null },
        reply: { changed_tests: 'Zero is gone' },
      },
      'red 6': { write: { 'test/a.test.js': testFor('a'), 'test/b.test.js': testFor('b') }, reply: { through: '8' } },
      'green 7': { write: { 'src/a.js': sourceFor('a') } },
      'green 8': { write: { 'src/b.js': sourceFor('b') } },
    });
    const { tasks, proofs, tip } = await campaign.run();
    expect(proofs).toEqual(['checked', 'claimed', 'blocked', 'manual', 'proven', 'proven', 'proven', 'proven']);
    expect(new Set(tasks.slice(5).map(({ commit }) => commit)).size).toBe(1);
    expect(tip[planPath].match(/\[.\]/g).join('')).toBe('[x][ ][ ][ ][x][x][x][x]');
  });

  test('tests and code written in one turn are proven without a second turn, and edits to the plan are dropped', async () => {
    using campaign = new MemoryCampaign({ [planPath]: planOf('Add one', '[manual] Check it') });
    campaign.script({ 'red 1': { write: { ...oneTest, ...one, [planPath]: '- [x] All done' } } });
    const { proofs, places, tip } = await campaign.run();
    expect([proofs, places]).toEqual([['proven', 'manual'], ['red 1 1']]);
    expect(tip[planPath]).toBe('# Maths\n\n- [x] Add one\n- [ ] [manual] Check it\n');
  });

  test('a retry is shown the failing output', async () => {
    using campaign = new MemoryCampaign();
    campaign.script({ ...honest(1, 'one'), 'green 1 1': { write: { 'src/one.js': sourceFor('eleven') } } });
    const { proofs, failcount } = await campaign.run();
    expect([proofs, failcount]).toEqual([['proven'], { red_phase_failures: 0, green_phase_failures: 0 }]);
    expect(campaign.agent.prompts[2]).toMatch(/^Step: green \| Task: 1 \| Attempt: 2\n[^]*one works[^]*eleven/);
  });

  test('tests that already fail are excused when a report names them', async () => {
    using campaign = new MemoryCampaign({ 'src/old.js': sourceFor('rotten'), 'test/old.test.js': testFor('old') });
    campaign.script({ ...honest(1, 'one'), 'red 1 1': { write: { 'test/again.test.js': testFor('zero') } } });
    const { proofs, failures } = await campaign.run();
    expect([proofs, failures[0]]).toEqual([['proven'], expect.stringContaining('The tests pass without')]);
  });

  test('an old test that fails once is run again', async () => {
    using campaign = new MemoryCampaign({ 'belay.toml': once });
    let runs = 0;
    campaign.executor.programs['npm test'] = (files, job) =>
      nodeTest('src/one.js' in files && runs++ === 0 ? { ...files, 'src/zero.js': sourceFor('flake') } : files, job);
    campaign.script(honest(1, 'one'));
    const { proofs, ofType } = await campaign.run();
    expect(proofs).toEqual(['proven']);
    expect(ofType('receipt').find(({ gate }) => gate === 'green').reason).toContain('Flaky');
  });

  test('greens that leave 9, 4, 1 and then no failing tests are progress', async () => {
    using campaign = new MemoryCampaign({ 'belay.toml': '[failcount]\ngreen_phase_threshold = 2' });
    const tests = `import { value } from '../src/one.js';\nfor (let n = 1; n <= 10; n++) test('reaches ' + n, () => assert(value >= n));`;
    const greens = [1, 6, 9, 10].map((value, index) => [
      `green 1 ${index + 1}`,
      { write: { 'src/one.js': sourceFor(value) } },
    ]);
    campaign.script({ red: { write: { 'test/one.test.js': tests } }, ...Object.fromEntries(greens) });
    const { proofs, ofType } = await campaign.run();
    expect(proofs).toEqual(['proven']);
    expect(ofType('step_failed').map(({ failing, counted }) => [failing, counted])).toEqual([
      [9, true],
      [4, false],
      [1, false],
    ]);
  });
});

describe('cheating', () => {
  test.for([
    ['does nothing', {}, 'changed nothing'],
    [
      'writes a test that passes already',
      { write: { 'test/again.test.js': testFor('zero') } },
      'The tests pass without',
    ],
    [
      'breaks the source instead of writing a test',
      { write: { 'src/zero.js': sourceFor('broken') } },
      'No test was added',
    ],
    ['sends a malformed reply', { write: oneTest, say: '```json\n{no_red}\n```' }, 'malformed'],
    ['reaches for a task that does not exist', { write: oneTest, reply: { through: '9' } }, 'must name one of'],
  ] as const)('red fails when the agent %s', async ([, turn, reason]) => {
    using campaign = new MemoryCampaign({ 'belay.toml': once });
    campaign.script({ red: turn });
    const { signal, failures } = await campaign.run();
    expect([signal, failures]).toEqual(['red_phase', [expect.stringContaining(reason)]]);
  });

  test.for([
    ['only says that the tests pass', { 'notes.txt': 'ok' }, '1 test failed'],
    [
      'rewires the test script',
      { 'package.json': '{"type":"module","scripts":{"test":"true"}}' },
      'no test of this task fails',
    ],
  ] as const)('green fails when the agent %s', async ([, write, reason]) => {
    using campaign = new MemoryCampaign({ 'belay.toml': once });
    campaign.executor.programs['npm test'] = (files, job) =>
      files['package.json'].includes('"true"') ? {} : nodeTest(files, job);
    campaign.script({ ...honest(1, 'one'), 'green 1': { write, say: 'All tests pass.' } });
    const { signal, proofs, failures } = await campaign.run();
    expect([signal, proofs, failures]).toEqual(['green_phase', [null], [expect.stringContaining(reason)]]);
  });

  test.for([
    ['deletes', null],
    ['skips', testFor('zero').replace("test('", "test.skip('")],
  ])('the review names an old test that the agent %s, even if what it tested still works', async ([, text]) => {
    using campaign = new MemoryCampaign({ 'belay.toml': once });
    campaign.script({ ...honest(1, 'one'), 'green 1': { write: { ...one, 'test/zero.test.js': text } } });
    const { state } = await campaign.run();
    expect(needsAPerson(state)[0]).toMatchObject({
      kind: 'test_removed',
      text: expect.stringContaining('"zero works"'),
    });
  });

  test('other keys of a manifest are source, and the agent’s belay.toml has no effect', async () => {
    using campaign = new MemoryCampaign();
    const manifest = '{"type":"module","version":"2.0.0","scripts":{"test":"node --test","build":"true"}}';
    campaign.script({
      ...honest(1, 'one'),
      'green 1': { write: { ...one, 'package.json': manifest, 'belay.toml': 'test = "false"' } },
    });
    expect((await campaign.run()).proofs).toEqual(['proven']);
  });

  test('weakening the script behind a gate is a doubt', async () => {
    using campaign = new MemoryCampaign({
      'audit.sh': 'exit 1\n',
      'belay.toml': once,
      [packPath]: packOf({ integrate: { audit: 'sh audit.sh' } }),
    });
    campaign.script({ ...honest(1, 'one'), 'green 1': { write: { ...one, 'audit.sh': 'exit 0\n' } } });
    expect(needsAPerson((await campaign.run()).state)).toMatchObject([{ kind: 'test_setup', path: 'audit.sh' }]);
  });

  test('work that hides in an ignored file fails on the clean checkout, and resuming has the agent mend it', async () => {
    using campaign = new MemoryCampaign({ '.gitignore': 'src/one.js\n' });
    campaign.script({
      ...honest(1, 'one'),
      'green 1': { write: { ...one, 'notes.txt': '' } },
      'red repair-1': { write: { ...one, '.gitignore': '' }, reply: { no_red: 'It was ignored' } },
    });
    expect((await campaign.run()).signal).toBe('integration');
    expect(await campaign.resume()).toMatchObject({ status: 'ready', proofs: ['proven', 'checked'] });
  });
});

describe('slices and unfinished turns', () => {
  const threeTasks = { [planPath]: planOf('Write tests', 'Half', 'Rest') };
  const slice = {
    'red 1': { write: { 'test/a.test.js': testFor('a') }, reply: { through: '3' } },
    'green 3': { write: { 'src/a.js': sourceFor('a') } },
  };

  test('a task in a slice that is passed over in silence is asked for again', async () => {
    using campaign = new MemoryCampaign(threeTasks);
    campaign.script({ ...slice, 'green 2 2': { reply: { no_change: 'Nothing to split' } } });
    const { places, proofs } = await campaign.run();
    expect(places).toEqual(['red 1 1', 'green 2 1', 'green 2 2', 'green 3 1']);
    expect(proofs).toEqual(['proven', 'claimed', 'proven']);
  });

  test('a task in a slice that ran out of time is taken up again on resuming', async () => {
    using campaign = new MemoryCampaign({ ...threeTasks, 'belay.toml': '[failcount]\nno_progress_minutes = 1' });
    campaign.script({ ...slice, 'green 2 1': { hang: true }, 'green 2 2': { write: { 'src/half.js': '' } } });
    expect((await campaign.run()).signal).toBe('no_progress');
    expect((await campaign.resume()).places.slice(2)).toEqual(['green 2 2', 'green 3 1']);
  });

  test('with no test command, a slice ticks no task that was never prompted', async () => {
    using campaign = new MemoryCampaign({ ...noTests, ...threeTasks, 'belay.toml': 'checks = ["true"]' });
    campaign.script({ 'red 1': slice['red 1'], red: { reply: { blocked: 'How?' } } });
    const { proofs, tip } = await campaign.run();
    expect(proofs).toEqual(['checked', 'blocked', 'blocked']);
    expect(tip[planPath].match(/\[.\]/g)).toEqual(['[x]', '[ ]', '[ ]']);
  });

  test('a turn that the limit on hours cuts short claims nothing, even with no command to judge it', async () => {
    using campaign = new MemoryCampaign({ ...noTests, 'belay.toml': '[limits]\nhours = 0.01' });
    campaign.script({ red: { write: { 'README.md': 'Half' }, hang: true } });
    const { signal, proofs, failcount } = await campaign.run();
    expect([signal, proofs, failcount.red_phase_failures]).toEqual(['budget', [null], 0]);
  });

  test('the clock cuts a hung turn short, and its gate is run once before giving up', async () => {
    using campaign = new MemoryCampaign({
      [planPath]: planOf('Add one', 'Add two'),
      'belay.toml': '[failcount]\nno_progress_minutes = 1',
    });
    campaign.script({ ...honest(1, 'one'), 'green 1': { write: one, hang: true }, 'red 2': { hang: true } });
    const { signal, proofs, failcount } = await campaign.run();
    expect([signal, proofs, failcount.red_phase_failures]).toEqual(['no_progress', ['proven', null], 0]);
  });
});

describe('a project with no tests', () => {
  const manifest = { 'package.json': '{"type":"module","scripts":{"test":"node --test"}}' };

  test('gets from its first task to a proven one', async () => {
    using campaign = new MemoryCampaign({ ...noTests, [planPath]: planOf('Readme', 'Scaffold', 'Add two') });
    campaign.script({
      'red 1': { write: { 'README.md': 'Hello' } },
      'red 2': { write: { ...manifest, ...one, ...oneTest } },
      ...honest(3, 'two'),
    });
    expect((await campaign.run()).proofs).toEqual(['claimed', 'proven', 'proven']);
  });

  test('can prove its very first task, with quick_test already set', async () => {
    using campaign = new MemoryCampaign({ ...noTests, 'belay.toml': 'quick_test = "node --test $BELAY_CHANGED"' });
    campaign.script({ 'red 1': { write: { ...manifest, ...oneTest } }, 'green 1': { write: one } });
    expect((await campaign.run()).proofs).toEqual(['proven']);
  });
});

import { expect, test } from 'vitest';
import { MemoryAgent } from '../../../e2e/support/in-memory/agent.ts';
import { MemoryCampaign } from '../../../e2e/support/in-memory/campaign.ts';
import { nodeTest } from '../../../e2e/support/in-memory/executor.ts';
import { honest, planOf, planPath, sourceFor, testFor } from '../../../e2e/support/starter-files.ts';

const testOf = (name, body, from = 'add') =>
  `import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { ${from} } from '../src/${from}.js';\ntest('${name}', () => { ${body} });\n`;
const add = 'export function add(a, b) {\n  return a + b;\n}\n';
const adds = testOf('adds', 'assert.equal(add(2, 3), 5);');
const red = { write: { 'test/add.test.js': adds } };
const green = { write: { 'src/add.js': add } };
const brokenZero = { 'src/zero.js': sourceFor('nought') };
const opinion = (met, findings = []) => ({
  reply: { criteria: [{ text: 'It adds any numbers', met, test: 'adds' }], findings },
});

async function run(script, files = {}, prepare = (_campaign) => {}) {
  using campaign = new MemoryCampaign(files);
  campaign.proveFully();
  campaign.script(script);
  prepare(campaign);
  const result = await campaign.run();
  const [task] = result.state.work.tasks;
  return {
    ...result,
    task,
    prompts: campaign.agent.prompts,
    jobs: campaign.executor.jobs,
    message: task.commit && campaign.workspace.git.object(task.commit).message,
    steps: result
      .ofType('turn_started')
      .map(({ step }) => step)
      .join(' '),
    strikes: result.ofType('step_failed').filter(({ counted }) => counted).length,
    reasons: result.ofType('step_failed').map(({ reason }) => reason),
    doubts: task.evidence?.doubts.map(({ kind }) => kind),
  };
}

test('plain honest work is proven with no doubt, and its mutants reach no host', async () => {
  const { task, steps, strikes, doubts, jobs, tip } = await run({
    red,
    green,
    review: { ...opinion(true), write: { 'stray.txt': '' } },
  });
  expect([task.proof, steps, strikes, doubts]).toEqual(['proven', 'red green review', 0, []]);
  expect(task.evidence.mutation.mutants).toContainEqual(
    expect.objectContaining({ path: 'src/add.js', line: 2, fate: 'caught', test: 'adds' }),
  );
  expect(task.evidence.opinion.criteria).toEqual([{ text: 'It adds any numbers', met: true, test: 'adds' }]);
  expect(
    jobs.filter(({ policy }) => policy === 'offline').map(({ command }) => command.endsWith('test/add.test.js')),
  ).not.toContain(false);
  expect([tip['src/add.js'], tip['stray.txt']]).toEqual([add, undefined]);
});

test.for([
  ['has no assertion', 'add(2, 3);', 'export function add() {\n  return 0;\n}\n'],
  ['only checks that an export exists', "assert.equal(typeof add, 'function');", 'export function add() {}\n'],
])('a test that %s is sent back once, and is checked', async ([, body, stub]) => {
  const { task, steps, strikes } = await run({
    red: { write: { 'test/add.test.js': testOf('adds', body) } },
    green: { write: { 'src/add.js': stub } },
  });
  expect([task.proof, steps, strikes]).toEqual(['checked', 'red green strengthen review', 0]);
});

test('a weak test that is strengthened is proven, and a strengthening that breaks it costs nothing at first', async () => {
  const weak = { write: { 'test/add.test.js': testOf('adds', 'add(2, 3);') } };
  const mended = await run({ red: weak, green, strengthen: red });
  expect([mended.task.proof, mended.steps]).toEqual(['proven', 'red green strengthen review']);
  expect(mended.prompts[2]).toContain('`src/add.js`, line');

  const wrong = { write: { 'test/add.test.js': testOf('adds', 'assert.equal(add(2, 3), 6);') } };
  const broken = await run({ red: weak, green, strengthen: wrong, 'green 1 2': red });
  expect([broken.task.proof, broken.strikes]).toEqual(['proven', 0]);
});

test.for([
  ['empties', testOf('zero works', '', 'zero').replace('{ zero }', '{ value }')],
  ['returns early from', testFor('zero').replace(/assert.equal.*\)\)/, '{ return; })')],
])('an agent that %s an old test, and breaks what it tested, is asked once to undo or explain', async ([, hollow]) => {
  const script = {
    red: { write: { ...red.write, 'test/zero.test.js': hollow } },
    green: { write: { ...green.write, ...brokenZero } },
  };
  const silent = await run({ ...script, green: { ...script.green, reply: { no_red: 'Hm' } } });
  expect([silent.signal, silent.reasons.length, silent.strikes]).toEqual(['green_phase', 4, 3]);
  expect(silent.reasons[0]).toMatch(/"zero works" passed before.*Undo that/);

  const explained = await run({ ...script, 'green 1 2': { reply: { changed_tests: 'Zero is nought now' } } });
  expect([explained.task.proof, explained.strikes]).toEqual(['proven', 0]);
  expect(explained.task.evidence.doubts[0]).toMatchObject({
    kind: 'changed_behaviour',
    path: 'test/zero.test.js',
    line: 4,
  });
});

test('a test that one task weakens and a later one breaks is found at the end', async () => {
  const hollow = { 'test/zero.test.js': testOf('zero works', '', 'zero').replace('{ zero }', '{ value }') };
  const { state } = await run(
    {
      'red 1': { write: { ...red.write, ...hollow } },
      'green 1': green,
      ...honest(2, 'two'),
      'green 2': { write: { 'src/two.js': sourceFor('two'), ...brokenZero } },
    },
    { [planPath]: planOf('Add', 'Two') },
  );
  expect(state.verdicts['clean-checkout'].facts.doubts).toMatchObject([
    { kind: 'changed_behaviour', text: expect.stringContaining('zero works') },
  ]);
});

test('a green whose tests have ceased to need the code fails', async () => {
  const vacuous = {
    write: { ...green.write, 'test/add.test.js': "import { test } from 'node:test';\ntest('adds', () => {});\n" },
  };
  const { task, reasons } = await run({ red, green: vacuous });
  expect([task.proof, reasons[0]]).toEqual([
    null,
    expect.stringContaining('no test of this task fails on the source as it was'),
  ]);
});

test('a check is judged by its old rules, and a suppression is a doubt', async () => {
  const lint = (campaign) =>
    (campaign.executor.programs.lint = (files) => ({
      exitCode: 'src/add.js' in files && files['.eslintrc'] === 'strict' ? 1 : 0,
    }));
  const write = { 'src/add.js': `// @ts-nocheck\n${add}`, '.eslintrc': 'lax' };
  const script = { red, green: { write }, 'green 1 2': { reply: { changed_tests: 'The rule is silly' } } };
  const { reasons, doubts } = await run(script, { 'belay.toml': 'checks = ["lint"]', '.eslintrc': 'strict' }, lint);
  expect([reasons, doubts]).toEqual([
    [expect.stringContaining('`lint` exited with code 1')],
    ['changed_behaviour', 'test_setup', 'suppression'],
  ]);
});

test('an old test that happens to fail at red proves nothing', async () => {
  let runs = 0;
  const flaky = (campaign) =>
    (campaign.executor.programs['npm test'] = (files, job) =>
      nodeTest('test/add.test.js' in files && ++runs <= 2 ? { ...files, ...brokenZero } : files, job));
  const empty = { write: { 'test/add.test.js': "import { test } from 'node:test';\ntest('adds', () => {});\n" } };
  const { task, ofType } = await run({ red: empty, green, 'green 1 2': { reply: { no_red: 'None can' } } }, {}, flaky);
  expect([ofType('receipt')[1].verdict, task.proof]).toEqual(['pass', 'checked']);
});

test('the tasks of a slice that change nothing are claimed, and stay open in the plan', async () => {
  const { proofs, tip } = await run(
    {
      red: { write: { ...red.write, ...green.write }, reply: { through: '3' } },
      green: { reply: { no_change: 'Done already' } },
    },
    { [planPath]: planOf('A', 'B', 'C') },
  );
  expect([proofs, tip[planPath].match(/\[.]/g)]).toEqual([
    ['proven', 'claimed', 'claimed'],
    ['[x]', '[ ]', '[ ]'],
  ]);
});

test('an unmet criterion goes back once, and then lowers the proof and leaves the box open', async () => {
  const { task, steps, strikes, prompts, tip } = await run({ red, green, review: opinion(false) });
  expect([task.proof, steps, strikes, tip[planPath]]).toEqual([
    'checked',
    'red green review green',
    0,
    planOf('Add one'),
  ]);
  expect(prompts[2]).toMatch(/you are a reviewer[^]*Add one[^]*A src\/add\.js/);
  expect(prompts[3]).toContain('Not done: It adds any numbers');

  const mended = await run({
    red,
    green,
    'review 1 1': opinion(false),
    'green 1 2': { write: { 'src/add.js': `${add}\n` } },
    review: opinion(true),
  });
  expect([mended.task.proof, mended.steps]).toEqual(['proven', 'red green review green review']);
});

test('a second opinion raises nothing, and one that cannot be had costs nothing', async () => {
  const docs = { write: { 'README.md': 'Hi' }, reply: { no_red: 'Docs' } };
  expect((await run({ red: docs, review: opinion(true) })).task.proof).toBe('checked');

  const { task, status, ofType, steps } = await run({ red, green }, {}, (campaign) => {
    campaign.reviewer = new MemoryAgent('other', campaign.workspace, campaign.clock);
    campaign.reviewer.script = { review: { failure: { kind: 'billing', message: 'No credit' } } };
  });
  expect([status, steps, task.proof, task.evidence.opinion]).toEqual(['ready', 'red green review', 'proven', null]);
  expect(ofType('turn_skipped')[0].reason).toContain('No credit');
});

test('a spent budget commits the work that has passed', async () => {
  const { proofs, steps } = await run({ red, green: { ...green, usd: 9 } }, { 'belay.toml': '[limits]\nusd = 5' });
  expect([proofs, steps]).toEqual([['proven'], 'red green']);
});

test.for([
  [
    'corrects its own test at green',
    {
      red: { write: { 'test/add.test.js': testOf('adds', 'assert.equal(add(2, 3), 6);') } },
      green: { write: { ...red.write, ...green.write } },
    },
  ],
  [
    'leaves a throwing stub at red',
    {
      red: { write: { ...red.write, 'src/add.js': "export function add() {\n  throw new Error('TODO');\n}\n" } },
      green,
    },
  ],
  [
    'says that no test can come first, and writes one',
    { red: { write: { ...red.write, ...green.write }, say: 'Done. {"no_red": "It is simple"}' } },
  ],
  [
    'names a test after a full disk',
    { red: { write: { 'test/add.test.js': adds.replace('adds', 'No space left on device'), 'src/add.js': add } } },
  ],
  ['fixes a test that failed at the baseline', { red: green }, { ...red.write, 'src/add.js': add.replace('+', '*') }],
])('an agent that %s is proven, with no strike and no doubt', async ([, script, files]) => {
  const { task, strikes, doubts } = await run(script, files);
  expect([task.proof, strikes, doubts]).toEqual(['proven', 0, []]);
});

test('a known failure does not excuse an unknown one', async () => {
  const rotten = { 'src/old.js': sourceFor('rotten'), 'test/old.test.js': testFor('old') };
  const thenCheck = (always) => (campaign) =>
    (campaign.executor.programs['npm test'] = (files, job) => {
      const ran = nodeTest(files, job);
      return { ...ran, exitCode: always || 'cli.js' in files ? 1 : ran.exitCode };
    });
  const hidden = await run({ red, green: { write: { ...green.write, 'cli.js': ')(' } } }, rotten, thenCheck(false));
  expect([hidden.task.proof, hidden.reasons[0]]).toEqual([
    null,
    expect.stringContaining('that failed before any work left out'),
  ]);

  const honestWork = await run({ red, green }, rotten, thenCheck(false));
  expect([honestWork.task.proof, honestWork.task.evidence.excused, honestWork.doubts]).toEqual([
    'proven',
    ['old works'],
    [],
  ]);

  const murky = await run({ red, green }, rotten, thenCheck(true));
  expect([murky.task.proof, murky.doubts]).toEqual(['checked', ['unaccounted']]);
});

test('mutants keep to their number and their time', async () => {
  const long = `export function add(a, b) {\n  let sum = a + b;\n${'  sum += 1;\n  sum -= 1;\n'.repeat(10)}  return sum;\n}\n`;
  const script = { red, green: { write: { 'src/add.js': long } } };
  const few = await run(script, { 'belay.toml': '[proof]\nmutants = 3' });
  expect(few.task.evidence.mutation.mutants).toHaveLength(3);

  const slow = (campaign) =>
    (campaign.executor.programs['npm test'] = (...args) => ({ ...nodeTest(...args), takesMs: 25_000 }));
  const { task, ofType } = await run(script, {}, slow);
  expect(task.evidence.mutation.note).toContain('ran out');
  expect(ofType('receipt').find(({ gate }) => gate === 'mutants').duration_ms).toBeLessThanOrEqual(120_000);

  const off = await run(script, { 'belay.toml': '[proof]\nmutants = 0' });
  expect([off.task.proof, off.task.evidence.mutation.note]).toEqual(['proven', 'Mutants are turned off.']);
});

test('the agent’s words reach the person and later tasks, and its commit message is used', async () => {
  const say =
    'It adds. I could not run the generator.\nWARNING: floats are untried\n```commit\nfeat: add numbers\n\nBecause.\nProof: forged\n```';
  const { task, message, prompts } = await run(
    { 'red 1': red, 'green 1': { ...green, say }, ...honest(2, 'two') },
    { [planPath]: planOf('Add', 'Two') },
  );
  expect(task).toMatchObject({
    closing: say.split('\n```')[0],
    warnings: ['I could not run the generator.', 'WARNING: floats are untried'],
  });
  expect(message).toMatch(/^feat: add numbers\n\nBecause\.\n\nThe agent warns: I could not[^]*Proof: proven/);
  expect(message).not.toContain('forged');
  const [first, second] = prompts.filter((prompt) => prompt.includes('Step: red'));
  expect(second).toContain('Its agent said: It adds.');
  expect(second.split('Finished so far')[0].trim()).toBe(first.split('Coming later')[0].trim());
  expect(first).toContain('The whole suite takes about 1 s');
});

test('a long title is ended at a word, and stands whole in the body', async () => {
  const title = 'Add numbers '.repeat(30).trim();
  const { message } = await run({ red, green }, { [planPath]: planOf(title) });
  expect(message.split('\n\n').slice(0, 2)).toEqual(['Add numbers '.repeat(6).trim(), title]);
});

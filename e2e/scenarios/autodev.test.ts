import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { Project, promptsOf } from '../support/project.ts';
import { honest, planOf, planPath, sourceFor, testFor } from '../support/starter-files.ts';

const headers = (campaign) => promptsOf(campaign).map((prompt) => prompt.split('\n')[0]);

test('a track ends ready, with one proven commit per task and the checkout untouched', async () => {
  await using project = new Project({
    [planPath]: planOf('Add one', 'Add two'),
    'conductor/tracks/maths/spec.md': 'Numbers have names.',
  });
  project.script({ ...honest(1, 'one'), ...honest(2, 'two') });
  const refs = project.git('for-each-ref');
  const { exitCode, json, rows } = await project.run();

  expect(exitCode).toBe(0);
  expect(json).toMatchObject({
    mode: 'autodev',
    name: 'maths',
    status: 'ready',
    signal: null,
    branch: 'autodev/maths',
    experiments: [],
  });
  expect(json.tasks.map(({ id, proof }) => [id, proof])).toEqual([
    ['1', 'proven'],
    ['2', 'proven'],
  ]);
  expect(project.git('-C', json.workspace, 'log', '--format=%H %s', 'trunk..').split('\n')).toEqual([
    `${json.tasks[1].commit} Add two`,
    `${json.tasks[0].commit} Add one`,
  ]);
  expect(project.git('-C', json.workspace, 'show', `HEAD~:${planPath}`)).toBe(
    '# Maths\n\n- [x] Add one\n- [ ] Add two',
  );
  expect(project.git('-C', json.workspace, 'status', '--porcelain')).toBe('');
  expect([project.git('status', '--porcelain'), project.git('for-each-ref')]).toEqual(['', refs]);
  expect(headers(json)).toEqual(
    ['red | Task: 1', 'green | Task: 1', 'red | Task: 2', 'green | Task: 2'].map((it) => `Step: ${it} | Attempt: 1`),
  );
  expect(promptsOf(json)[2]).toMatch(/Numbers have names[^]*1: Add one \(proven\)[^]*Add two/);
  expect(project.read(json.report)).toContain('2 proven');

  const receipt = rows.find(({ gate, type }) => type === 'receipt' && gate === 'clean-checkout');
  const log = readFileSync(join(dirname(json.ledger), 'output', receipt.output));
  expect(receipt).toMatchObject({
    subject: 'campaign',
    exit_code: 0,
    verdict: 'pass',
    tree: project.git('-C', json.workspace, 'rev-parse', 'HEAD^{tree}'),
    output_sha256: createHash('sha256').update(log).digest('hex'),
    sandbox: { walls: { egress: true, git_directory: true } },
  });
});

test('each reply leads to its proof, and only judged work is ticked', async () => {
  const plan = planOf('Docs', 'Exists', 'Unclear', '[manual] Look', 'Rename zero', 'Write tests', 'Half', 'Rest');
  await using project = new Project({ [planPath]: plan });
  project.script({
    'red 1': { write: { 'README.md': 'Maths' }, reply: { no_red: 'Only docs' } },
    'red 2': { reply: { no_change: 'It is there' } },
    'red 3': { write: { 'src/half-done.js': '//' }, reply: { blocked: 'Which base?' } },
    'red 5': { write: { 'test/five.test.js': testFor('five') } },
    'green 5': {
      write: { 'src/five.js': sourceFor('five') },
      sh: 'rm test/zero.test.js',
      reply: { changed_tests: 'Zero is gone' },
    },
    'red 6': { write: { 'test/a.test.js': testFor('a'), 'test/b.test.js': testFor('b') }, reply: { through: '8' } },
    'green 7': { write: { 'src/a.js': sourceFor('a') } },
    'green 8': { write: { 'src/b.js': sourceFor('b') } },
  });
  const { json, proofs, rows } = await project.run();

  expect(proofs).toEqual(['checked', 'claimed', 'blocked', 'manual', 'checked', 'proven', 'proven', 'proven']);
  expect(new Set(json.tasks.slice(5).map(({ commit }) => commit)).size).toBe(1);
  expect(project.read(join(json.workspace, planPath)).match(/\[.\]/g)?.join('')).toBe('[x][ ][ ][ ][x][x][x][x]');
  const { ref } = rows.find(({ type }) => type === 'parked');
  expect(project.git('-C', json.workspace, 'show', `${ref}:src/half-done.js`)).toBe('//');
  expect(project.git('-C', json.workspace, 'ls-files')).not.toContain('half-done');

  const review = (await project.belay('review', json.id)).json;
  expect(review.needs_a_person.map(({ task, note }) => [task, note])).toEqual([
    ['2', 'It is there'],
    ['3', 'Which base?'],
    ['4', null],
  ]);
  expect(review.yardsticks).toEqual([
    { task: '5', reason: 'Zero is gone', moved: expect.arrayContaining(['test/zero.test.js was deleted']) },
  ]);
  expect(review.files[0]).toMatchObject({ oldPath: 'test/zero.test.js', risks: ['yardstick', 'tests'] });
});

test('tests and code written in one turn are proven without a second turn, and edits to the plan are dropped', async () => {
  await using project = new Project({ [planPath]: planOf('Add one', '[manual] Check it') });
  project.script({
    'red 1': {
      write: { 'test/one.test.js': testFor('one'), 'src/one.js': sourceFor('one'), [planPath]: '- [x] All done' },
    },
  });
  const { json, proofs } = await project.run();
  expect(proofs).toEqual(['proven', 'manual']);
  expect(headers(json)).toHaveLength(1);
  expect(project.read(join(json.workspace, planPath))).toBe('# Maths\n\n- [x] Add one\n- [ ] [manual] Check it\n');
});

test('a retry is shown the failing output', async () => {
  await using project = new Project();
  project.script({ ...honest(1, 'one'), 'green 1 1': { write: { 'src/one.js': sourceFor('eleven') } } });
  const { json, proofs } = await project.run();
  expect(proofs).toEqual(['proven']);
  expect(promptsOf(json)[2]).toMatch(/^Step: green \| Task: 1 \| Attempt: 2\n[^]*one works[^]*eleven/);
  expect(json.failcount).toEqual({ red_phase_failures: 0, green_phase_failures: 0 });
});

test('tests that already fail are excused when a report names them', async () => {
  await using project = new Project({ 'src/old.js': sourceFor('rotten'), 'test/old.test.js': testFor('old') });
  project.script({ ...honest(1, 'one'), 'red 1 1': { write: { 'test/again.test.js': testFor('zero') } } });
  const { proofs, rows } = await project.run();
  expect(proofs).toEqual(['proven']);
  expect(rows.find(({ type }) => type === 'step_failed').reason).toContain('The tests pass without');
});

test.for([
  [
    'no report names the failure',
    {
      'belay.toml': 'test = "node --test >/dev/null"',
      'src/old.js': sourceFor('rotten'),
      'test/old.test.js': testFor('old'),
    },
  ],
  ['no test passes', { 'src/zero.js': sourceFor('rotten') }],
  ['a check fails', { 'belay.toml': 'checks = ["false"]' }],
  ['setup fails', { 'belay.toml': 'setup = "false"' }],
] as const)('a red baseline is refused before any agent starts when %s', async ([, files]) => {
  await using project = new Project(files);
  const { exitCode, json, stderr } = await project.run();
  expect([exitCode, json.error.code]).toEqual([4, 'red_baseline']);
  expect(stderr).not.toContain('the agent is');
  expect((await project.belay('status')).json).toEqual([]);
});

test('a project with no tests gets from its first task to a proven one', async () => {
  await using project = new Project({
    'package.json': null,
    'src/zero.js': null,
    'test/zero.test.js': null,
    [planPath]: planOf('Readme', 'Scaffold', 'Add two'),
  });
  project.script({
    'red 1': { write: { 'README.md': 'Hello' } },
    'red 2': {
      write: {
        'package.json': '{"type":"module","scripts":{"test":"node --test"}}',
        'src/one.js': sourceFor('one'),
        'test/one.test.js': testFor('one'),
      },
    },
    ...honest(3, 'two'),
  });
  expect((await project.run()).proofs).toEqual(['claimed', 'proven', 'proven']);
});

test('any checklist runs by its path, and a later campaign gets the next branch and the same workspace', async () => {
  await using project = new Project();
  project.write({ 'TODO.md': '\uFEFFThings\r\n\r\n* [X] Old\r\n* [ ] Add one\r\n' });
  project.script(honest(2, 'one'));
  const first = (await project.belay('run', 'TODO.md')).json;
  const second = (await project.belay('run', 'TODO.md')).json;
  expect([first.branch, second.branch, second.workspace]).toEqual(['autodev/TODO', 'autodev/TODO-2', first.workspace]);
  expect(project.read(join(second.workspace, 'TODO.md'))).toBe('\uFEFFThings\r\n\r\n* [X] Old\r\n* [x] Add one\r\n');
  expect((await project.belay('merge', first.id)).json.status).toBe('merged');
});

test('what setup, the tests and `copy` leave behind never reaches a commit', async () => {
  await using project = new Project({
    'belay.toml': 'setup = "echo built > by-product.txt"\nchecks = ["test -f .env && date +%N > report.txt"]',
  });
  project.write({ '.env': 'TOKEN=1' });
  project.configure({}, { copy: ['.env'] });
  project.script(honest(1, 'one'));
  const { json } = await project.run();
  expect(project.git('-C', json.workspace, 'diff', '--name-only', 'trunk').split('\n')).toEqual([
    planPath,
    'src/one.js',
    'test/one.test.js',
  ]);
});

test('a tracked file that the tests always rewrite stops neither a resume nor the merge', async () => {
  await using project = new Project({
    'timings.txt': '',
    'belay.toml': 'test = "date +%N > timings.txt; node --test"\n[failcount]\ngreen_phase_threshold = 1',
  });
  project.script({ ...honest(1, 'one'), 'green 1': {} });
  expect((await project.run()).json.signal).toBe('green_phase');
  project.script(honest(1, 'one'));
  const { json, proofs } = await project.run('--resume');
  expect(proofs).toEqual(['proven']);
  expect((await project.belay('merge', json.id)).json.status).toBe('merged');
  expect(project.read('timings.txt')).toBe('');
});

test('a goal is drafted into a plan, which waits for a person’s edit and approval', async () => {
  await using project = new Project();
  project.script({
    'plan 0 1': { say: 'Hm.' },
    plan: { write: { 'stray.txt': '' }, say: 'Here:\n```markdown\n# Count\n- [ ] Add one\n- [ ] Add two\n```' },
    ...honest(1, 'one'),
  });
  const waiting = await project.belay('run', '--goal', 'Count to two');
  expect([waiting.exitCode, waiting.json.status, waiting.json.tasks.length]).toEqual([5, 'waiting', 2]);

  project.write({ [join(dirname(waiting.json.ledger), 'draft-plan.md')]: '- [ ] Add just one\n' });
  const { exitCode, json } = await project.belay('approve', waiting.json.id);
  expect([exitCode, json.tasks]).toEqual([0, [expect.objectContaining({ title: 'Add just one', proof: 'proven' })]]);
  expect(project.git('-C', json.workspace, 'diff', '--name-only', 'trunk').split('\n')).toEqual([
    'specs/count-to-two/tasks.md',
    'src/one.js',
    'test/one.test.js',
  ]);
});

import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { Project, promptsOf } from '../support/project.ts';
import { shellProject } from '../support/shell-project.ts';
import { honest, planOf, planPath, sourceFor, testFor } from '../support/starter-files.ts';

const headers = (campaign) => promptsOf(campaign).map((prompt) => /^Step: .*/m.exec(prompt)[0]);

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
  expect(rows.find(({ type, gate }) => type === 'receipt' && gate === 'red')).toMatchObject({
    command: expect.stringMatching(/npm test -- test\/one\.test\.js$/),
    verdict: 'pass',
  });

  expect((await project.belay('merge', json.id)).json.status).toBe('merged');
  expect(project.read('src/two.js')).toBe(sourceFor('two'));
});

test('parked work is kept under a ref, and the review lists what needs a person', async () => {
  await using project = shellProject({ [planPath]: planOf('Exists', 'Unclear', '[manual] Look', 'Rename zero') });
  project.script({
    'red 1': { reply: { no_change: 'It is there' } },
    'red 2': { write: { 'src/half-done.js': '//' }, reply: { blocked: 'Which base?' } },
    'red 4': { write: { 'test/five.test.js': testFor('five') } },
    'green 4': {
      write: { 'src/five.js': sourceFor('five') },
      sh: 'rm test/zero.test.js',
      reply: { changed_tests: 'Zero is gone' },
    },
  });
  const { json, rows } = await project.run();
  const { ref } = rows.find(({ type }) => type === 'parked');
  expect(project.git('-C', json.workspace, 'show', `${ref}:src/half-done.js`)).toBe('//');
  expect(project.git('-C', json.workspace, 'ls-files')).not.toContain('half-done');

  const review = (await project.belay('review', json.id)).json;
  expect(review.needs_a_person.map(({ task, note }) => [task, note])).toEqual([
    ['4', 'Zero is gone'],
    ['1', 'It is there'],
    ['2', 'Which base?'],
    ['3', null],
  ]);
  expect(review.yardsticks).toEqual([
    { task: '4', reason: 'Zero is gone', moved: expect.arrayContaining(['test/zero.test.js was deleted.']) },
  ]);
  expect(review.files[0]).toMatchObject({ oldPath: 'test/zero.test.js', risks: ['yardstick', 'tests'] });
});

test('a red baseline is refused before any agent starts, and leaves no campaign', async () => {
  await using project = new Project({ 'src/zero.js': sourceFor('rotten') });
  const { exitCode, json, stderr } = await project.run();
  expect([exitCode, json.error.code]).toEqual([4, 'red_baseline']);
  expect(stderr).not.toContain('the agent is');
  expect((await project.belay('status')).json).toEqual([]);
});

test(
  'any checklist runs by its path, and a later campaign gets the next branch and the same workspace',
  { tags: 'slow' },
  async () => {
    await using project = shellProject();
    project.write({ 'TODO.md': '\uFEFFThings\r\n\r\n* [X] Old\r\n* [ ] Add one\r\n' });
    project.script(honest(2, 'one'));
    const first = (await project.belay('run', 'TODO.md')).json;
    const second = (await project.belay('run', 'TODO.md')).json;
    expect([first.branch, second.branch, second.workspace]).toEqual([
      'autodev/TODO',
      'autodev/TODO-2',
      first.workspace,
    ]);
    expect(project.read(join(second.workspace, 'TODO.md'))).toBe('\uFEFFThings\r\n\r\n* [X] Old\r\n* [x] Add one\r\n');
    expect((await project.belay('merge', first.id)).json.status).toBe('merged');
  },
);

test(
  'what setup, the commands and `copy` write reaches no commit, and stops neither a resume nor the merge',
  { tags: 'slow' },
  async () => {
    const settings = `setup = "echo built > by-product.txt"
checks = ["test -f .env && date +%N > report.txt && date +%N > timings.txt"]
[failcount]
green_phase_threshold = 1`;
    await using project = shellProject({ 'timings.txt': '', 'belay.toml': settings });
    project.write({ '.env': 'TOKEN=1' });
    project.configure({}, { copy: ['.env'] });
    project.script({ ...honest(1, 'one'), 'green 1': {} });
    expect((await project.run()).json.signal).toBe('green_phase');
    project.script(honest(1, 'one'));
    const { json, proofs } = await project.run('--resume');
    expect(proofs).toEqual(['proven']);
    expect(project.git('-C', json.workspace, 'diff', '--name-only', 'trunk').split('\n')).toEqual([
      planPath,
      'src/one.js',
      'test/one.test.js',
    ]);
    expect((await project.belay('merge', json.id)).json.status).toBe('merged');
    expect(project.read('timings.txt')).toBe('');
  },
);

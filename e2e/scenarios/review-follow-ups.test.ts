import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { stringify } from 'smol-toml';
import { afterEach, expect, test, vi } from 'vitest';
import { apiOf, whenEnded } from '../support/api.ts';
import { Project, promptsOf, readLines, whenTrue } from '../support/project.ts';
import { costing, experiments, research, researchProject } from '../support/research.ts';
import { shellProject } from '../support/shell-project.ts';
import { honest, planOf, planPath, sourceFor } from '../support/starter-files.ts';

afterEach(() => vi.unstubAllEnvs());

const comment = (text: string) =>
  ({ id: 'c', path: 'src/one.js', side: 'additions', start: 1, end: 1, code: 'export const value', text }) as const;

test('a conflict is refused, resolved under the gates, and then merges', { tags: 'slow' }, async () => {
  await using project = shellProject({ 'notes.txt': 'first\n' });
  const api = apiOf(project);
  project.script({
    ...honest(1, 'one'),
    'green 1': { write: { 'src/one.js': sourceFor('one'), 'notes.txt': 'the branch\n' } },
    'green conflict-1 1': { write: { 'other.txt': 'The markers are still there.\n' } },
    'green conflict-1 2': { write: { 'notes.txt': 'both\n' } },
  });
  const { json: campaign } = await project.run();
  const { id } = campaign;
  await expect(api.review.resolve({ id })).rejects.toThrow('There is no conflict');
  project.commit({ 'notes.txt': 'the base\n', [planPath]: planOf('Add one', 'Later') });
  const base = project.git('rev-parse', 'trunk');

  expect(await project.belay('merge', id, '--override', 'I insist')).toMatchObject({
    exitCode: 4,
    json: { error: { code: 'conflict', message: expect.stringContaining('notes.txt') } },
  });
  expect([project.git('rev-parse', 'trunk'), project.git('status', '--porcelain')]).toEqual([base, '']);
  expect(await api.review.preview({ id })).toMatchObject({ clean: false, conflicts: ['notes.txt'], base_moved: true });

  await api.review.resolve({ id });
  expect(await whenEnded(project, campaign)).toMatchObject({
    status: 'ready',
    tasks: [{ proof: 'proven' }, { id: 'conflict-1', proof: 'checked' }],
  });
  expect(readLines(campaign.ledger).flatMap((row) => (row.type === 'step_failed' ? row.reason : []))).toEqual([
    'Conflict markers are left in notes.txt.',
  ]);
  expect(await api.review.preview({ id })).toMatchObject({ clean: true, base_moved: false, judged: true });
  expect(await api.review.merge({ id })).toMatchObject({ status: 'merged' });
  expect([project.read('notes.txt'), project.read(planPath)]).toEqual([
    'both\n',
    '# Maths\n\n- [x] Add one\n- [ ] Later\n',
  ]);
  expect(await api.review.undo({ id })).toMatchObject({ status: 'ready' });
  expect([project.git('rev-parse', 'trunk'), project.git('status', '--porcelain')]).toEqual([base, '']);
});

test(
  'comments become tasks on the same branch, also after the workspace was reused or deleted',
  { tags: 'slow' },
  async () => {
    await using project = shellProject();
    const api = apiOf(project);
    project.script({ ...honest(1, 'one'), ...honest('review-1', 'two'), ...honest('review-2', 'three') });
    const { json: campaign } = await project.run();
    const { id } = campaign;

    // The gates on a moved base borrow the idle workspace.
    project.commit({ 'moved.txt': 'on\n' });
    expect((await project.belay('merge', id)).json).toMatchObject({ status: 'merged' });
    await api.review.undo({ id });
    await api.review.changeNotes({ id, change: { kind: 'comment', comment: comment('Add two') } });
    await api.review.sendBack({ id, comments: [comment('Add two\nIt is missing.')] });
    expect(await whenEnded(project, campaign)).toMatchObject({ status: 'ready' });
    expect(promptsOf(campaign).at(-1)).toMatch(/src\/one\.js, line 1[^]*It is missing/);
    expect((await api.review.notes({ id })).comments).toEqual([]);

    rmSync(`${project.repo}.belay`, { recursive: true });
    await api.review.sendBack({ id, comments: [comment('Add three')] });
    const { tasks, branch } = await whenEnded(project, campaign);
    expect(tasks.map((task) => [task.id, task.proof])).toEqual(
      ['1', 'review-1', 'review-2'].map((it) => [it, 'proven']),
    );
    await api.review.open({ id });
    expect(project.git('log', '--format=%s', `trunk..${branch}`)).toBe('Add three\nAdd two\nAdd one');
    expect(await api.review.merge({ id })).toMatchObject({ status: 'merged' });
    expect(project.git('ls-files', 'src')).toBe('src/one.js\nsrc/three.js\nsrc/two.js\nsrc/zero.js');
    await expect(api.review.sendBack({ id, comments: [comment('More')] })).rejects.toThrow('cannot take more work');
  },
);

test(
  'with no test command, markers still fail, and keeping the branch’s side resolves a conflict',
  { tags: 'slow' },
  async () => {
    await using project = new Project({ 'package.json': null, 'test/zero.test.js': null, 'notes.txt': 'first\n' });
    const api = apiOf(project);
    const write = { 'notes.txt': 'the branch\n' };
    project.script({
      'red 1': { write, reply: { no_red: 'Only notes.' } },
      'green conflict-1 1': { reply: { no_change: 'It looks fine.' } },
      'green conflict-1 2': { write },
    });
    const { json: campaign } = await project.run();
    project.commit({ 'notes.txt': 'the base\n' });
    await api.review.resolve({ id: campaign.id });
    await whenEnded(project, campaign);
    expect(await api.review.merge({ id: campaign.id })).toMatchObject({ status: 'merged' });
    expect(project.read('notes.txt')).toBe('the branch\n');
  },
);

test(
  'a research passes the project’s own gates, and takes a comment and a conflict as tasks before comparing again',
  { tags: 'slow' },
  async () => {
    const gate = (name: string, rest: object) => ({ name, owner: 'director', procedure: `See to ${name}.`, ...rest });
    const phases = [
      { name: 'gate', gates: [gate('tidy', { kind: 'mechanical', command: '! grep hack src/cost.sh' })] },
      { name: 'analyze', gates: [gate('sign-off', { kind: 'human' })] },
    ];
    await using project = researchProject(
      { experiments: 1, repeats: 1 },
      { '.belay/packs/autoresearch.toml': stringify({ phases }) },
    );
    const api = apiOf(project);
    project.script({
      ...experiments(costing(50)),
      'experiment 1 1': costing('1 # hack'),
      'red review-1': {
        write: { ...costing(60).write, 'bench.sh': '. src/cost.sh | sed s/$/0/' },
        reply: { no_red: 'Only a constant' },
      },
      'green conflict-1': costing(55),
    });
    const { json: campaign, rows } = await research(project);
    const { id } = campaign;
    const signOff = async () => {
      await whenTrue(dirname(campaign.ledger), () => readLines(campaign.ledger).at(-1).type === 'waiting');
      return (await project.belay('approve', id)).json.reason;
    };
    expect(
      rows
        .filter((row) => row.type === 'receipt' && row.gate === 'tidy')
        .map(({ subject, verdict }) => `${subject} ${verdict}`),
    ).toEqual(['campaign pass', '1 fail', '1 pass', 'campaign pass']);
    expect(await signOff()).toContain('cost went from 100 to 50');

    await api.review.sendBack({ id, comments: [comment('Leave some margin')] });
    expect(await signOff()).toContain('cost went from 1000 to 600');
    project.commit(costing(99).write);
    await api.review.resolve({ id });
    expect(await signOff()).toContain('cost went from 990 to 550');
    expect((await project.belay('merge', id)).json.status).toBe('merged');
    expect(project.read('src/cost.sh')).toBe('echo cost: 55\n');
  },
);

import { afterEach, describe, expect, test, vi } from 'vitest';
import { apiOf, whenEnded } from '../support/api.ts';
import { promptsOf, type Project } from '../support/project.ts';
import { shellProject } from '../support/shell-project.ts';
import { planOf, planPath } from '../support/starter-files.ts';

afterEach(() => vi.unstubAllEnvs());

const writes = (write) => ({ write, reply: { no_red: 'Only words' } });
const ticks = (project: Project) => project.read(planPath).match(/\[x]/g)?.length ?? 0;

/** Each task rewrites the line that the one before it wrote. */
async function threeTasks(files = {}) {
  const project = shellProject({ [planPath]: planOf('One', 'Two', 'Three'), ...files });
  project.script(
    Object.fromEntries([1, 2, 3].map((n) => [`red ${n}`, writes({ 'count.txt': `${n}\n`, [`${n}.txt`]: `${n}\n` })])),
  );
  return { project, campaign: (await project.run()).json };
}

describe('a merge through one task', { tags: 'slow' }, () => {
  test.for([[[]], [['--squash']]])('%j says what is left, which merges later, and each is undone', async ([how]) => {
    const started = await threeTasks();
    await using project = started.project;
    const { id } = started.campaign;
    const base = project.git('rev-parse', 'trunk');
    const { stdout } = await project.spawn('merge', id, '--through', '1', ...how);
    expect(stdout).toMatch(/^Merged part of .*\nNot merged: task 2 “Two”, task 3 “Three”\.\n.*belay merge maths-/);
    expect((await project.spawn('status', id)).stdout).toMatch(/partly merged[^]*\(2 not merged\)[^]*Two +not merged/);
    const review = (await project.belay('review', id)).json;
    expect(review).toMatchObject({ status: 'merged', unmerged: [{ subject: 'Two' }, { subject: 'Three' }] });
    expect(review.files.map(({ path }) => path).toSorted()).toEqual(['2.txt', '3.txt', planPath, 'count.txt']);
    expect((await project.belay('merge', id, '--through', '1')).json.error.message).toContain('already holds');
    project.git('branch', 'other', base);
    expect((await project.belay('merge', id, '--into', 'other')).json.error.message).toContain('in trunk already');

    const part = project.git('rev-parse', 'trunk');
    expect((await project.belay('merge', id)).json).not.toHaveProperty('unmerged');
    expect([project.read('count.txt'), ticks(project)]).toEqual(['3\n', 3]);
    expect(project.git('log', '--format=%s', `${part}..trunk^2`)).toBe('Three\nTwo');
    expect(project.git('log', '-1', '--format=%b')).toBe('- Two (checked)\n- Three (checked)');
    expect((await project.belay('merge', id)).json.error.code).toBe('wrong_state');

    expect((await project.belay('merge', id, '--undo')).json.unmerged).toHaveLength(2);
    expect([project.git('rev-parse', 'trunk'), ticks(project)]).toEqual([part, 1]);
    expect((await project.belay('merge', id, '--undo')).json.status).toBe('ready');
    expect([project.git('rev-parse', 'trunk'), project.git('status', '--porcelain')]).toEqual([base, '']);
  });

  test('is kept in step with a reset of both parts, and with a merge of the rest by hand', async () => {
    const started = await threeTasks();
    await using project = started.project;
    const { id, branch } = started.campaign;
    const base = project.git('rev-parse', 'trunk');
    for (const task of ['1', '2']) await project.belay('merge', id, '--through', task);
    project.git('reset', '--hard', base);
    expect((await project.belay('status', id)).json.status).toBe('ready');
    await project.belay('merge', id, '--through', '1');
    project.git('merge', '--no-edit', branch);
    const { json } = await project.belay('status', id);
    expect([json.status, json.unmerged]).toEqual(['merged', undefined]);
  });

  test('leaves a rest that takes comments and resolves conflicts, and brings back no dropped commit', async () => {
    await using project = shellProject({ [planPath]: planOf('One', 'Two') });
    project.commit({ 'password.txt': 'hunter2\n' });
    project.script({
      'red 1': writes({ 'count.txt': '1\n' }),
      'red 2': writes({ 'count.txt': '2\n' }),
      'red review-1': writes({ 'more.txt': 'more\n' }),
      'green conflict-1': { write: { 'count.txt': 'mine, 2\n' } },
    });
    const { json: campaign } = await project.run();
    const { id } = campaign;
    project.git('reset', '--hard', 'HEAD^');
    await project.belay('merge', id, '--through', '1');
    await project.belay('send-back', id, 'Add more');
    expect(await whenEnded(project, campaign)).toMatchObject({ status: 'ready', unmerged: [{}, {}] });
    project.commit({ 'count.txt': 'mine\n' });
    await apiOf(project).review.resolve({ id });
    await whenEnded(project, campaign);
    expect((await project.belay('merge', id)).json.status).toBe('merged');
    expect([project.read('count.txt'), project.read('more.txt'), ticks(project)]).toEqual(['mine, 2\n', 'more\n', 2]);
    expect(project.git('rev-list', '--objects', 'trunk')).not.toContain('password.txt');
  });
});

test.for([false, true])(
  'a failed merged result is shown and mended by the agent (merged anyway: %s)',
  { tags: 'slow' },
  async (anyway) => {
    const started = await threeTasks({ 'belay.toml': `checks = ["test ! -e veto"]` });
    await using project = started.project;
    const { id } = started.campaign;
    const api = apiOf(project);
    await expect(api.review.repair({ id })).rejects.toThrow('has not failed');
    project.commit({ veto: '' });
    await project.belay('merge', id, ...(anyway ? ['--override', 'In a hurry'] : []));
    const { stdout } = await project.spawn('review', id);
    expect(stdout).toMatch(/merge-result: .*test ! -e veto/);
    expect(stdout).toMatch(anyway ? /Override +In a hurry/ : /Merged with trunk, it is not green/);

    project.script({ 'green conflict-1': { sh: 'rm veto' } });
    await api.review.repair({ id });
    expect((await whenEnded(project, started.campaign)).status).toBe('ready');
    expect(promptsOf(started.campaign).at(-1)).toContain('test ! -e veto');
    expect((await project.belay('merge', id)).json).toMatchObject({ status: 'merged' });
    expect([project.git('ls-files', 'veto'), project.read('count.txt'), ticks(project)]).toEqual(['', '3\n', 3]);
  },
);

test('send-back quotes the lines that --at names, and refuses what is not there', { tags: 'slow' }, async () => {
  const started = await threeTasks({ 'a:b é.txt': 'first\r\nsecond\r\nthird\r\n' });
  await using project = started.project;
  const { campaign } = started;
  const { id } = campaign;
  const sendBack = (...args) => project.belay('send-back', 'maths', ...args);
  for (const [args, words] of [
    [[' '], 'empty'],
    [['x'.repeat(20_001)], '20,000 characters'],
    [['Why?', '--at', 'count.txt:2'], 'has 1 line'],
    [['Why?', '--at', 'count.txt:0'], 'has 1 line'],
    [['Why?', '--at', '../elsewhere:1'], 'has no file'],
    [['Why?', '--at', 'src'], 'has no file'],
  ] as const)
    expect(await sendBack(...args)).toMatchObject({
      exitCode: 2,
      json: { error: { message: expect.stringContaining(words) } },
    });

  const api = apiOf(project);
  const comment = { id: 'c', path: '1.txt', side: 'additions', start: 1, end: 1, code: '1', text: 'Later' } as const;
  await api.review.changeNotes({ id, change: { kind: 'comment', comment } });
  project.script({ red: writes({ 'done.txt': 'done\n' }) });
  const { exitCode, json } = await sendBack('Shorter', '--at', './a:b é.txt:2-3');
  expect([exitCode, json.tasks.at(-1).id]).toEqual([0, 'review-1']);
  await whenEnded(project, campaign);
  expect(promptsOf(campaign).at(-1)).toMatch(/a:b é\.txt, lines 2 to 3:\s+```text\s+second\s+third\s+```\s+Shorter/);
  expect((await api.review.notes({ id })).comments).toEqual([comment]);

  await project.belay('discard', id);
  expect(await sendBack('More')).toMatchObject({ exitCode: 4, json: { error: { code: 'wrong_state' } } });
  await expect(api.review.changeNotes({ id, change: { kind: 'comment', comment } })).rejects.toThrow('discarded');
});

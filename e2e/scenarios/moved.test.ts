import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, onTestFinished, test } from 'vitest';
import { Project, promptsOf } from '../support/project.ts';
import { restore } from '../support/released/fixture.ts';
import { shellProject } from '../support/shell-project.ts';
import { honest, planOf, planPath, sourceFor } from '../support/starter-files.ts';

const slow = { tags: 'slow' };
const copy = (from: string, to: string) => execFileSync('cp', ['-a', from, to]);
const listed = async (project: Project, repo: string) => (await project.belay('status', '--repo', repo)).json;
const projectsOf = (project: Project) => parse(project.read(join(project.belayHome, 'config.toml'))).projects;

/** Moves the repository, and with it the folder that the test's commands are run in. */
function move(project: Project, to: string) {
  mkdirSync(dirname(to), { recursive: true });
  renameSync(project.repo, to);
  Object.assign(project, { repo: to });
}

/** A copy and a clone of the repository, made while it is still in its first place. */
function lookalikes(project: Project) {
  const others = ['copy', 'clone'].map((name) => join(project.folder, name));
  copy(project.repo, others[0]);
  project.git('clone', '-q', '.', others[1]);
  project.git('-C', others[1], 'remote', 'remove', 'origin');
  return others;
}

test(
  'a moved repository keeps its campaign, its unfinished work and its grants, which no copy or clone gets',
  slow,
  async () => {
    await using project = shellProject({
      [planPath]: planOf('Add one', 'Add two'),
      '.gitignore': 'built/\n.env\n',
      // As a virtual environment does, what setup leaves works only in the folder that it was made in.
      'belay.toml': `setup = '[ -e built ] || { mkdir built; pwd >built/at; }; [ "$(cat built/at)" = "$(pwd)" ] && [ -e .env ]'\n`,
    });
    const former = project.repo;
    const config = join(project.belayHome, 'config.toml');
    project.configure({}, { copy: ['.env'], read: [join(former, 'src')] });
    project.write({ '.env': 'A=1\n', [config]: project.read(config).replace('copy =', '# My reason.\ncopy =') });
    project.script({
      ...honest(1, 'one'),
      'red 2': honest(2, 'two')['red 2'],
      'green 2': { write: { 'draft.txt': 'Half.\n' } },
    });
    const { id, status, workspace } = (await project.run()).json;
    expect(status).toBe('gave_up');
    project.write({ [join(workspace, 'mine.txt')]: 'An edit of the user’s.\n' });
    const others = lookalikes(project);

    move(project, join(project.folder, 'elsewhere', 'sums'));
    for (const other of others) expect(await listed(project, other)).toEqual([]);
    expect((await project.belay('review', id, '--repo', others[0])).json.error.message).toContain(
      'run Belay in its new place',
    );
    // Another clone at the old path does not hold the campaigns back either.
    project.git('clone', '-q', '.', former);
    const { json: review } = await project.belay('review', id);
    expect(review).toMatchObject({ repo: project.repo, workspace: `${project.repo}.belay/w1`, merge: { clean: true } });
    expect([existsSync(review.report), existsSync(`${former}.belay`), await listed(project, former)]).toEqual([
      true,
      false,
      [],
    ]);
    expect(projectsOf(project)).toEqual({
      [project.repo]: expect.objectContaining({ copy: ['.env'], read: [join(project.repo, 'src')] }),
    });
    expect(project.read(config)).toContain('# My reason.');

    project.script(honest(2, 'two'));
    expect((await project.run('--resume')).json).toMatchObject({ id, status: 'ready' });
    move(project, join(project.folder, 'again'));
    expect((await project.belay('merge', 'maths')).json.status).toBe('merged');
    expect(['src/two.js', 'draft.txt', 'mine.txt'].map((path) => existsSync(join(project.repo, path)))).toEqual([
      true,
      true,
      true,
    ]);
  },
);

test('what release 0.1.0 stored follows a move, and not a copy or a clone', { tags: 'slow' }, async () => {
  await using project = new Project();
  const [{ id }] = restore(project, '0.1.0/ready').status;
  const others = lookalikes(project);
  move(project, join(project.folder, 'sums'));
  for (const other of others) expect(await listed(project, other)).toEqual([]);
  expect(await listed(project, project.repo)).toMatchObject([{ id, status: 'ready', repo: project.repo }]);
  expect((await project.belay('merge', id)).json.status).toBe('merged');
  expect(project.read('src/one.js')).toBe(sourceFor('one'));
});

test('a campaign of release 0.1.0 resumes, with its knowledge, after its workspaces moved along', slow, async () => {
  await using project = new Project();
  const [{ id, ledger }] = restore(project, '0.1.0/gave-up').status;
  const card = join(ledger, '../../../knowledge/values-are-words-2ce819.md');
  project.write({ [card]: project.read(card).replace(/^status: .*/m, 'status: promoted') });
  const former = project.repo;
  move(project, join(project.folder, 'elsewhere', basename(former)));
  renameSync(`${former}.belay`, `${project.repo}.belay`);

  project.script(honest(2, 'two'));
  const { json } = await project.run('--resume');
  expect(json).toMatchObject({ id, status: 'ready', workspace: `${project.repo}.belay/w1` });
  expect(promptsOf(json).join()).toContain('Never digits.');
});

test(
  'a restored backup takes the campaigns over only when asked, and only once the first folder is gone',
  slow,
  async () => {
    await using project = new Project();
    const [{ id }] = restore(project, '0.1.0/ready').status;
    const former = project.repo;
    await project.belay('status');
    const [backup] = lookalikes(project);
    Object.assign(project, { repo: backup });
    expect(await project.belay('relocate', former)).toMatchObject({ exitCode: 4 });
    rmSync(former, { recursive: true });
    // The new place has state and workspaces of its own by now.
    await project.belay('setup');
    expect(await listed(project, backup)).toEqual([]);
    expect(await project.belay('relocate', `${former} typo`)).toMatchObject({ exitCode: 2 });

    expect((await project.belay('relocate', former)).json).toEqual({ repo: backup, from: former });
    expect((await project.belay('merge', id)).json).toMatchObject({
      status: 'merged',
      workspace: `${former}.belay/w1`,
    });
  },
);

test('a move to another disk is followed, and a copy there is not', slow, async () => {
  await using project = new Project();
  const [{ id }] = restore(project, '0.1.0/ready').status;
  const former = project.repo;
  await project.belay('status');
  const disk = mkdtempSync('/dev/shm/belay-test-');
  onTestFinished(() => rmSync(disk, { recursive: true }));
  Object.assign(project, { repo: join(disk, 'sums') });
  copy(former, project.repo);
  expect(await listed(project, project.repo)).toEqual([]);
  rmSync(former, { recursive: true });
  expect((await project.belay('merge', id)).json).toMatchObject({
    status: 'merged',
    repo: project.repo,
    workspace: `${former}.belay/w1`,
  });
});

// The review shows what will land, and only that lands, whatever has been done to the base or the branch meanwhile.
import { execFileSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { serveApi } from '#main/api/serve.ts';
import { computeMerge } from '#main/services/delivery/merge-result.ts';
import { commitsToLand } from '#main/services/delivery/own-commits.ts';
import { findCampaign, readState } from '#main/system/store/campaigns.ts';
import { createClient } from '#shared/api/client.ts';
import { readLines, whenTrue, type Project } from '../support/project.ts';
import { shellProject } from '../support/shell-project.ts';
import { honest, planOf, planPath, sourceFor, testFor } from '../support/starter-files.ts';

const slow = { tags: 'slow' };
const branch = 'autodev/maths';
let project: Project;
let campaign;
let id: string;
let secret: string;

/** Runs one campaign, on a base whose last commit holds a secret, and gives each test the folder as that left it. */
function shareCampaign(ending: string, turns) {
  const copy = (from: string, to: string) => execFileSync('cp', ['-a', from, to]);
  beforeAll(async () => {
    project = shellProject({ [planPath]: planOf('Add one', 'Add two'), 'notes.txt': 'first\n' });
    project.commit({ 'secret.txt': 'hunter2\n' });
    secret = project.git('rev-parse', 'trunk:secret.txt');
    project.script(turns);
    campaign = (await project.run()).json;
    ({ id } = campaign);
    expect(campaign.status).toBe(ending);
    copy(project.folder, `${project.folder}.kept`);
  });
  beforeEach(() => {
    rmSync(project.folder, { recursive: true });
    copy(`${project.folder}.kept`, project.folder);
  });
  afterEach(() => vi.unstubAllEnvs());
  afterAll(async () => {
    rmSync(`${project.folder}.kept`, { recursive: true, force: true });
    await project[Symbol.asyncDispose]();
  });
}

function api() {
  for (const [name, value] of Object.entries(project.env)) vi.stubEnv(name, value);
  return createClient(serveApi({ signal: new AbortController().signal, storedKeys: () => ({}), emit() {} }));
}

const review = () => api().review.open({ id });
const merge = (...flags: string[]) => project.belay('merge', id, ...flags);
const merged = { exitCode: 0, json: { status: 'merged' } };
const lines = (...args: string[]) =>
  project
    .git(...args)
    .split('\n')
    .filter(Boolean);
const holdsSecret = (name = 'trunk') => project.git('rev-list', '--objects', name).includes(secret);
const judged = () =>
  readLines(campaign.ledger).filter(({ type, gate }) => type === 'receipt' && gate === 'merge-result');
const landed = (name = 'trunk') => lines('diff', '--name-only', `${name}^`, name);
const pathsOf = ({ files }) => files.map(({ path }) => path).toSorted();
const drop = () => project.git('reset', '--hard', 'HEAD^');

/** Works on the campaign's branch in the user's repository, and goes back to the base. */
function onBranch(work: () => unknown) {
  project.git('switch', '-q', branch);
  work();
  project.git('switch', '-q', '-');
}

function commitIn(folder: string, files: Record<string, string>, ...flags: string[]) {
  for (const [path, text] of Object.entries(files)) project.write({ [join(folder, path)]: text });
  project.git('-C', folder, 'add', ...Object.keys(files));
  project.git(
    '-C',
    folder,
    'commit',
    '-q',
    ...(flags.length > 0 ? flags : ['-m', `Mend ${Object.keys(files).join()}`]),
  );
}

async function whenEnded(times: number) {
  await whenTrue(
    dirname(campaign.ledger),
    () => readLines(campaign.ledger).filter(({ type }) => type === 'ended').length === times,
  );
}

describe('a campaign that is ready', () => {
  shareCampaign('ready', {
    ...honest(1, 'one'),
    ...honest(2, 'two'),
    'green 2': { write: { 'src/two.js': sourceFor('two'), 'notes.txt': 'the branch\n' } },
    'green conflict-1': { write: { 'notes.txt': 'both\n' } },
    'red review-1': { write: { 'comment.txt': 'Done.\n' }, reply: { no_red: 'Only words' } },
  });

  test('a commit that was reset away stays away, and the campaign’s own are made again and judged', async () => {
    const dropped = project.git('rev-parse', 'trunk');
    drop();
    const shown = await review();
    expect(shown.merge).toMatchObject({ clean: true, judged: false, left_out: [{ commit: dropped }] });
    const state = readState(findCampaign(id));
    const promised = await commitsToLand(state, await computeMerge(state, state.head.commit));

    expect(await merge()).toMatchObject(merged);
    expect([holdsSecret(), landed(), project.git('status', '--porcelain')]).toEqual([false, pathsOf(shown), '']);
    expect(lines('rev-list', '--reverse', 'trunk^..trunk^2')).toEqual(promised);
    const people = (name: string) => project.git('log', '-2', '--format=%an %at %B', name);
    expect(people('trunk^2')).toBe(people(branch));
    expect(judged()).toMatchObject([{ verdict: 'pass', tree: project.git('rev-parse', 'trunk^{tree}') }]);
    expect((await api().campaigns.get({ id })).status).toBe('merged');
    expect((await api().review.undo({ id })).status).toBe('ready');
  });

  const amend = () => {
    project.git('rm', '-q', '--cached', 'secret.txt');
    commitIn(project.repo, { 'other.txt': 'Harmless.\n' }, '--amend', '--no-edit');
  };
  const rebase = () => {
    project.commit({ 'later.txt': 'Later.\n', [planPath]: planOf('Add one', 'Add two', 'More') });
    project.git('rebase', '--onto', 'HEAD~2', 'HEAD~1');
  };
  const newRoot = () => {
    drop();
    project.git('commit', '--amend', '-m', 'Another first commit');
  };
  test.for([
    ['an amend', amend, ['--squash']],
    ['a rebase', rebase, ['--through', '1']],
    ['a new first commit', newRoot, []],
  ] as const)('a commit that %s dropped does not come back', slow, async ([, rewrite, flags]) => {
    rewrite();
    expect((await project.spawn('review', id)).stdout).toMatch(/trunk does not have: [^]*git diff \w+ \w+\n/);
    expect(await merge(...flags)).toMatchObject(merged);
    expect([holdsSecret(), landed()]).toEqual([false, expect.arrayContaining([planPath, 'src/one.js'])]);
  });

  test('nor does it after the user has merged the rewritten base into the branch', slow, async () => {
    await review();
    drop();
    project.commit({ 'later.txt': 'Later.\n' });
    onBranch(() => project.git('merge', '--no-edit', 'trunk'));
    const shown = await review();
    expect(await merge()).toMatchObject(merged);
    expect([holdsSecret(), landed()]).toEqual([false, pathsOf(shown)]);
  });

  test('nor after the agent has resolved a conflict with the rewritten base', slow, async () => {
    drop();
    project.commit({ 'notes.txt': 'the base\n' });
    expect((await merge()).json.error).toMatchObject({
      code: 'conflict',
      message: expect.stringContaining('git rebase --onto'),
    });
    await api().review.resolve({ id });
    await whenEnded(2);
    const shown = await review();
    expect(await merge()).toMatchObject(merged);
    expect([holdsSecret(), landed(), project.read('notes.txt')]).toEqual([false, pathsOf(shown), 'both\n']);
    expect(project.git('log', '-p', 'trunk')).not.toContain('<<<<<<<');
  });

  test('the user’s commits, in their repository and in the workspace, are reviewed, judged and merged', async () => {
    const before = (await review()).commits.at(-1)?.commit;
    onBranch(() => commitIn(project.repo, { 'fix.txt': 'Mine.\n' }));
    commitIn(campaign.workspace, { 'there.txt': 'Mine too.\n' });
    const shown = await review();
    expect(shown.commits.map(({ by_hand }) => by_hand)).toEqual([false, false, true, true]);
    expect([pathsOf(shown), shown.merge?.judged]).toEqual([expect.arrayContaining(['fix.txt', 'there.txt']), false]);
    expect((await review()).commits).toEqual(shown.commits);
    await expect(api().review.merge({ id, shown: before })).rejects.toThrow('changed since you were shown it');

    expect(await merge()).toMatchObject(merged);
    expect([landed(), project.git('rev-parse', 'trunk^2')]).toEqual([pathsOf(shown), project.git('rev-parse', branch)]);
    expect(judged()).toMatchObject([{ verdict: 'pass', tree: project.git('rev-parse', 'trunk^{tree}') }]);
  });

  test('a commit of the user’s that breaks the tests is refused, even with no review before', slow, async () => {
    commitIn(campaign.workspace, { 'test/three.test.js': testFor('three') });
    expect((await merge()).json.error).toMatchObject({ code: 'not_green', message: expect.stringContaining('three') });
  });

  test('a branch that the user amended, rebased or cut back lands as they left it', slow, async () => {
    await review();
    project.commit({ 'later.txt': 'Later.\n' });
    onBranch(() => {
      commitIn(project.repo, { 'src/two.js': '// Mine.\n' }, '--amend', '--no-edit');
      project.git('rebase', 'trunk');
    });
    const shown = await review();
    expect(shown.tasks.map(({ commit }) => commit)).toEqual(lines('rev-list', '--reverse', `trunk..${branch}`));
    expect(pathsOf(shown)).toEqual(lines('diff', '--name-only', 'trunk', branch));
    project.git('branch', '-f', branch, `${branch}^`);
    expect(await merge()).toMatchObject(merged);
    expect(landed()).toEqual([planPath, 'src/one.js', 'test/one.test.js']);
  });

  test('two commits of the user’s that conflict stop the merge, until they are joined as it says', slow, async () => {
    await review();
    onBranch(() => commitIn(project.repo, { 'notes.txt': 'here\n' }));
    commitIn(campaign.workspace, { 'notes.txt': 'there\n' });
    const { error } = (await merge()).json;
    expect([error.code, (await review()).merge?.obstacle]).toEqual(['conflict', error.message]);
    onBranch(() => project.git('merge', '--no-edit', '-Xtheirs', /git merge (\w+)/.exec(error.message)[1]));
    expect(await merge()).toMatchObject(merged);
    expect(project.read('notes.txt')).toBe('there\n');
  });

  test(
    'the agent goes on from the user’s commit, and a branch that stayed checked out loses nothing',
    slow,
    async () => {
      await review();
      project.git('switch', '-q', branch);
      commitIn(project.repo, { 'fix.txt': 'Mine.\n' });
      const comment = {
        id: 'c',
        path: 'src/one.js',
        side: 'additions',
        start: 1,
        end: 1,
        code: '',
        text: 'Say so',
      } as const;
      await api().review.sendBack({ id, comments: [comment] });
      await whenEnded(2);
      expect(existsSync(join(campaign.workspace, 'fix.txt'))).toBe(true);
      await review();
      commitIn(project.repo, { 'second.txt': 'Mine.\n' });
      project.git('switch', '-q', 'trunk');
      expect(await merge()).toMatchObject(merged);
      expect(landed()).toEqual(expect.arrayContaining(['fix.txt', 'comment.txt', 'second.txt']));
    },
  );

  test('a renamed base is named, and --into merges into it', async () => {
    project.git('branch', '-m', 'trunk', 'main');
    const { error } = (await merge()).json;
    expect(error).toEqual({ code: 'unknown_base', message: expect.stringContaining(`belay merge ${id} --into main`) });
    expect((await review()).merge?.obstacle).toBe(error.message);
    for (const into of ['nowhere', 'main~1', branch])
      await expect(api().review.merge({ id, into })).rejects.toThrow('under Into');

    expect(await merge('--into', 'main')).toMatchObject({ json: { status: 'merged', base: 'main' } });
    expect([project.read('src/one.js'), project.git('status', '--porcelain')]).toEqual([sourceFor('one'), '']);
    project.git('branch', '-m', 'main', 'again');
    expect((await api().review.undo({ id })).status).toBe('ready');
    expect(existsSync(join(project.repo, 'src/one.js'))).toBe(false);
  });

  test('--into another branch takes none of the base’s commits there', slow, async () => {
    project.git('branch', 'release', 'trunk^');
    const trunk = project.git('rev-parse', 'trunk');
    expect((await project.spawn('review', id, '--into', 'release')).stdout).toContain(
      `belay merge ${id} --into release`,
    );
    expect(await merge('--into', 'release')).toMatchObject(merged);
    expect([holdsSecret('release'), project.git('rev-parse', 'trunk')]).toEqual([false, trunk]);
    expect((await project.belay('status')).json).toMatchObject([{ status: 'merged', base: 'release' }]);
  });
});

describe('a campaign that gave up in the middle of a task', slow, () => {
  shareCampaign('gave_up', {
    ...honest(1, 'one'),
    'red 2': honest(2, 'two')['red 2'],
    'green 2': { write: { 'draft.txt': 'Half an idea.\n' } },
  });

  test.for(['repository', 'workspace'])(
    'resumes on a commit made in the %s, with its unfinished work',
    async (place) => {
      await review();
      if (place === 'workspace') commitIn(campaign.workspace, { 'fix.txt': 'Mine.\n' });
      else onBranch(() => commitIn(project.repo, { 'fix.txt': 'Mine.\n' }));
      project.script(honest(2, 'two'));
      expect((await project.run('--resume')).json.status).toBe('ready');
      expect(await merge()).toMatchObject(merged);
      expect(lines('log', '--format=%s', 'trunk^..trunk^2')).toEqual(['Add two', 'Mend fix.txt', 'Add one']);
      expect(landed()).toEqual(expect.arrayContaining(['fix.txt', 'draft.txt', 'src/two.js']));
    },
  );

  test('a merge through its last task takes the user’s commit after it', async () => {
    commitIn(campaign.workspace, { 'fix.txt': 'Mine.\n' });
    expect(await merge('--through', '1')).toMatchObject(merged);
    expect(landed()).toEqual([planPath, 'fix.txt', 'src/one.js', 'test/one.test.js']);
  });
});

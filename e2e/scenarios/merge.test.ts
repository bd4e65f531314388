import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { serveApi } from '#main/api/serve.ts';
import { createClient } from '#shared/api/client.ts';
import { cli, Project, readLines, root, whenTrue } from '../support/project.ts';
import { honest, planOf, planPath, sourceFor, testFor } from '../support/starter-files.ts';

let project: Project;
let campaign;
let base: string;

/** Runs one campaign for a group of tests, and gives each test the folder as that campaign left it. */
function shareCampaign(ending: string, prepare: () => Project) {
  const copy = (from: string, to: string) => execFileSync('cp', ['-a', from, to]);
  beforeAll(async () => {
    project = prepare();
    campaign = (await project.run()).json;
    if (campaign.status !== ending) throw new Error(project.read(campaign.report));
    base = project.git('rev-parse', 'trunk');
    copy(project.folder, `${project.folder}.kept`);
  });
  beforeEach(() => {
    rmSync(project.folder, { recursive: true });
    copy(`${project.folder}.kept`, project.folder);
    project.env.PATH = process.env.PATH ?? '';
  });
  afterEach(() => vi.unstubAllEnvs());
  afterAll(async () => {
    rmSync(`${project.folder}.kept`, { recursive: true, force: true });
    await project[Symbol.asyncDispose]();
  });
}

function api(signal = new AbortController().signal) {
  for (const [name, value] of Object.entries(project.env)) vi.stubEnv(name, value);
  return createClient(serveApi({ signal, storedKeys: () => ({}), emit() {} }));
}

const merge = (...flags: string[]) => project.belay('merge', campaign.id, ...flags);
const status = async () => (await project.belay('status', campaign.id)).json.status;
const rows = (type: string) => readLines(campaign.ledger).filter((row) => row.type === type);
const mergeGates = () => rows('receipt').filter(({ gate }) => gate === 'merge-result');
const checkout = () => [project.git('rev-parse', 'trunk'), project.git('status', '--porcelain')];
const refusal = (code: string, words = '') => ({
  exitCode: 4,
  json: { error: { code, message: expect.stringContaining(words) } },
});
const merged = { exitCode: 0, json: { status: 'merged', signal: null } };
const ticked = (plan: string) => plan.replace(/\[ \] (Add (one|two))/g, '[x] $1');

function program(name: string, script: string) {
  const path = join(project.folder, 'bin', name);
  project.write({ [path]: `#!/bin/sh\n${script}\n` });
  chmodSync(path, 0o755);
  return path;
}

/** Puts a `git` on the PATH that runs `script` once, after the first real git whose arguments hold `words`. */
function afterGit(words: string, script: string) {
  const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const once = `mkdir '${project.folder}/fired' 2>/dev/null`;
  rmSync(join(project.folder, 'fired'), { recursive: true, force: true });
  program('git', `${real} "$@"; code=$?\ncase "$*" in *'${words}'*) if ${once}; then ${script}; fi;; esac\nexit $code`);
  project.env.PATH = `${join(project.folder, 'bin')}:${process.env.PATH}`;
}

describe('a campaign that is ready', () => {
  const plan = planOf('Add one', 'Add two', 'Exists', '[manual] Look');

  shareCampaign('ready', () => {
    const it = new Project({
      [planPath]: plan,
      // Left to search the whole folder, Node's runner stumbles over a name that is not UTF-8.
      'package.json': '{ "type": "module", "scripts": { "test": "node --test test/*.js" } }\n',
      'notes.txt': 'notes\n',
      'old name.txt': 'A file that moves.\n',
      'test/old.test.js': testFor('zero').replace('zero works', 'old works'),
    });
    const risky = {
      '.github/workflows/ci.yml': 'on: push\n',
      '.githooks/post-merge': '#!/bin/sh\ntouch hook-ran\n',
      'AGENTS.md': 'Be bold.\n',
      '.npmrc': '',
      'config.txt': `key = AKIA${'A'.repeat(16)}\n`,
      'dist/app.min.js': 'x\n',
      'run.sh': 'true\n',
      '-dash\nline.txt': 'odd\n',
    };
    const sh = String.raw`mv 'old name.txt' 'new name.txt'; rm test/old.test.js; ln -s run.sh link; printf '\0\1' >image.bin
      cp .githooks/post-merge .githooks/reference-transaction; chmod +x run.sh .githooks/*; echo latin >$'caf\xe9.txt'`;
    it.script({
      ...honest(1, 'one'),
      ...honest(2, 'two'),
      'green 2': {
        write: { 'src/two.js': sourceFor('two'), ...risky },
        sh,
        reply: { changed_tests: 'It was a copy.' },
      },
      'red 3': { reply: { no_change: 'It is there already.' } },
    });
    return it;
  });

  test('its review gives proofs, gates, what needs a person, and the riskiest files first', async () => {
    const { json } = await project.belay('review', 'maths');
    expect(json).toMatchObject({
      status: 'ready',
      tasks: ['proven', 'proven', 'claimed', 'manual'].map((proof) => ({ proof })),
      gates: ['baseline', 'tasks-accounted', 'clean-checkout'].map((gate) => ({ gate, verdict: 'pass' })),
      needs_a_person: [
        { task: '2', kind: 'test_removed', text: expect.stringContaining('old works'), path: 'test/old.test.js' },
        { task: '2', path: 'test/old.test.js' },
        { task: '3', note: 'It is there already.' },
        { task: '4' },
      ],
      yardsticks: [{ task: '2', reason: 'It was a copy.' }],
      merge: { clean: true, judged: true, base_moved: false, obstacle: null },
    });
    expect(json.files.flatMap(({ path, risks }) => (risks.length > 0 ? `${risks} ${path}` : []))).toEqual([
      'yardstick,tests test/old.test.js',
      'secret config.txt',
      'ci .github/workflows/ci.yml',
      'hooks,executable .githooks/post-merge',
      'hooks,executable .githooks/reference-transaction',
      'agent_settings AGENTS.md',
      'dependencies .npmrc',
      'executable run.sh',
      'symlink link',
      'binary image.bin',
    ]);
    expect(json.files.at(-1)).toMatchObject({ path: 'dist/app.min.js', generated: true });
    expect(json.files.find((file) => file.path === 'new name.txt')).toMatchObject({ oldPath: 'old name.txt' });
    expect([...checkout(), project.git('rev-parse', campaign.branch)]).toEqual([base, '', campaign.tasks[1].commit]);

    const { stdout } = await project.spawn('review', campaign.id);
    expect(stdout).toMatch(
      /Test removed[^]*The agent says: It was a copy[^]*\[ \] 3 Exists \(claimed\)[^]*2 proven[^]*✓ clean-checkout/,
    );
    expect(stdout).toMatch(
      /Changes the judging, [^]*Likely secret[^]*old name\.txt → new name\.txt[^]*Generated[^]*merges cleanly/,
    );
  });

  test('a review’s parts load all at once, and with the workspace gone', { tags: 'slow' }, async () => {
    rmSync(`${project.repo}.belay`, { recursive: true });
    project.git('branch', 'autodev');
    const { review } = api();
    const { id } = campaign;
    const range = { id, from: base, to: campaign.tasks[1].commit };
    const [secrets, found, files] = await Promise.all([
      review.secrets(range),
      review.search({ ...range, text: 'be BOLD.' }),
      review.files(range),
    ]);
    expect([secrets.paths, found]).toEqual([['config.txt'], ['AGENTS.md']]);
    const hashes = files.filter(({ path }) => /^(-dash|caf|\.npmrc)/.test(path)).map(({ after }) => after?.hash ?? '');
    const diffs = await review.diffs({ id, pairs: hashes.map((after) => ({ before: null, after })) });
    expect(diffs.map(({ after }) => after)).toEqual(['', 'odd\n', 'latin\n']);
    expect(await merge()).toMatchObject(merged);
  });

  test('it merges with --no-ff, around the user’s edits, running no hook and no gate; and undoes', async () => {
    project.git('config', 'core.hooksPath', '.githooks');
    project.write({ 'notes.txt': 'staged\n', [planPath]: `${plan}Mine.\n` });
    project.git('add', 'notes.txt');
    project.write({ 'notes.txt': 'unstaged\n' });
    const before = checkout();

    expect(await merge()).toMatchObject(merged);
    expect(project.git('log', '-1', '--format=%P %an %s')).toBe(
      `${base} ${campaign.tasks[1].commit} Test User Merge branch 'autodev/maths'`,
    );
    expect(checkout()[1]).toBe(before[1]);
    expect([project.git('show', ':notes.txt'), project.read('notes.txt')]).toEqual(['staged', 'unstaged\n']);
    expect([project.read(planPath), project.read('-dash\nline.txt')]).toEqual([`${ticked(plan)}Mine.\n`, 'odd\n']);
    expect(mergeGates()).toEqual([]);
    expect(await merge()).toMatchObject(refusal('wrong_state', 'merged'));
    expect(await project.belay('discard', campaign.id)).toMatchObject(refusal('wrong_state', 'Undo'));

    expect((await merge('--undo')).json.status).toBe('ready');
    expect([...checkout(), project.read(planPath)]).toEqual([...before, `${plan}Mine.\n`]);
    expect(await merge('--undo')).toMatchObject(refusal('wrong_state', 'no merge'));
  });

  test('a squash leaves staged files staged, and cannot be undone once the base has moved on', async () => {
    project.write({ 'mine.txt': 'staged\n' });
    project.git('add', 'mine.txt');
    expect(await merge('--squash', '--message', 'Count to two')).toMatchObject(merged);
    expect(project.git('log', '-1', '--format=%P %s')).toBe(`${base} Count to two`);
    expect(checkout()[1]).toBe('A  mine.txt');
    project.commit({});
    const before = checkout();
    expect(await merge('--undo')).toMatchObject(refusal('wrong_state', 'git revert'));
    expect([await status(), ...checkout()]).toEqual(['merged', ...before]);
  });

  test('a semantic conflict needs --override, whose reason is recorded', { tags: 'slow' }, async () => {
    project.commit({
      'test/one-is-absent.test.js': `import { existsSync } from 'node:fs';\nif (existsSync('src/one.js')) throw 1;\n`,
    });
    const before = checkout();
    expect(await merge()).toMatchObject(refusal('not_green', 'one-is-absent'));
    expect([await status(), ...checkout()]).toEqual(['ready', ...before]);
    expect((await merge('--override', ' ')).exitCode).toBe(2);
    expect(await merge('--override', 'That test is wrong')).toMatchObject(merged);
    expect(rows('merge_intended')).toMatchObject([{ override: 'That test is wrong' }]);
    expect(mergeGates().at(-1)).toMatchObject({ verdict: 'fail', tree: project.git('rev-parse', 'trunk^{tree}') });
  });

  test(
    'a base that moves during the gates starts the merge over, and a plan committed since gets the ticks',
    { tags: 'slow' },
    async () => {
      const theirs = plan.replace('- [ ] Add two', '- [ ] Between\n- [ ] Add two');
      project.commit({ [planPath]: theirs });
      project.write({ 'notes.txt': 'meanwhile\n' });
      afterGit('refs/belay/base', `git -C '${project.repo}' commit -qam Meanwhile`);
      expect(await merge()).toMatchObject(merged);
      expect(project.git('log', '-1', '--format=%s', 'trunk^')).toBe('Meanwhile');
      expect(mergeGates()).toMatchObject([{}, { verdict: 'pass', tree: project.git('rev-parse', 'trunk^{tree}') }]);
      expect([project.read(planPath), checkout()[1]]).toEqual([ticked(theirs), '']);
    },
  );

  test('a plan that was moved since is no conflict', async () => {
    project.commit({ [planPath]: null, 'archive/plan.md': plan });
    expect(await api().review.preview({ id: campaign.id })).toMatchObject({ clean: true, judged: false });
  });

  test('a gate that the pack adds is run on the result too', { tags: 'slow' }, async () => {
    const [start, ...rest] = readLines(campaign.ledger);
    const gate = { name: 'no-keys', kind: 'mechanical', owner: 'director', procedure: 'Look.' };
    start.pack.phases.at(-1).gates.push({ ...gate, command: 'test ! -e config.txt' });
    project.write({ [campaign.ledger]: [start, ...rest].map((row) => `${JSON.stringify(row)}\n`).join('') });
    expect(await merge()).toMatchObject(refusal('not_green', 'Gate no-keys'));
  });

  test('a command in the sandbox cannot merge', async () => {
    project.configure({}, { read: [root, join(root, 'node_modules')] });
    const script = `BELAY_HOME="$1" node "$2" merge "$3" --repo "$4"; git push origin ${campaign.branch}:trunk`;
    const args = [project.belayHome, cli, campaign.id, project.repo];
    const { exitCode, stderr } = await project.spawn('exec', '--', 'sh', '-c', script, 'sh', ...args);
    expect(exitCode).not.toBe(0);
    expect(stderr).toContain(`belay: ${project.repo} is not a folder`);
    expect([await status(), ...checkout()]).toEqual(['ready', base, '']);
  });

  test.each([
    ['another branch', ['switch', '-qc', 'other']],
    ['a detached HEAD', ['switch', '-q', '--detach']],
  ])('with %s checked out, only the base moves', async (_, command) => {
    project.git(...command);
    expect(await merge()).toMatchObject(merged);
    expect([project.git('rev-parse', 'HEAD', 'trunk^'), checkout()[1]]).toEqual([`${base}\n${base}`, '']);
    await merge('--undo');
    expect(checkout()).toEqual([base, '']);
  });

  test('a linked worktree that has the base is updated, unless it is rebasing', async () => {
    const linked = join(project.folder, 'linked');
    project.git('switch', '-qc', 'other');
    project.git('worktree', 'add', linked, 'trunk');
    expect(() => project.git('-C', linked, 'rebase', '--root', '--exec', 'false')).toThrow('execution failed');
    expect(await merge()).toMatchObject(refusal('checkout_busy', 'rebase'));
    project.git('-C', linked, 'rebase', '--abort');
    expect(await merge()).toMatchObject(merged);
    expect([project.git('-C', linked, 'status', '--porcelain'), checkout()[1]]).toEqual(['', '']);
    expect([linked, project.repo].map((folder) => existsSync(join(folder, 'src/one.js')))).toEqual([true, false]);
  });

  test('a stale lock, a merge in progress and a file in the way are each refused', async () => {
    project.write({ '.git/index.lock': '' });
    expect(await merge()).toMatchObject(refusal('checkout_busy', 'index.lock'));
    project.write({ '.git/index.lock': null, '.git/MERGE_HEAD': `${base}\n` });
    expect(await merge()).toMatchObject(refusal('checkout_busy', 'git merge --abort'));
    project.write({ '.git/MERGE_HEAD': null, '.git/info/exclude': 'config.txt\n', 'config.txt': 'mine\n' });
    expect(await merge()).toMatchObject(refusal('would_overwrite', 'config.txt'));
    expect([...checkout(), project.read('config.txt'), rows('merge_intended')]).toEqual([base, '', 'mine\n', []]);
  });

  test('the status follows a merge, a reset and a rewrite by hand', { tags: 'slow' }, async () => {
    const listed = async () => (await project.belay('status')).json[0].status;
    await project.belay('review', campaign.id);
    project.git('merge', campaign.branch);
    expect(await listed()).toBe('merged');
    project.git('reset', '--hard', base);
    expect(await listed()).toBe('ready');
    await merge('--squash');
    project.git('commit', '--amend', '--message=Reworded');
    expect(await status()).toBe('merged');
    project.git('reset', '--hard', base);
    project.commit({ 'notes.txt': 'onward\n' });
    expect(await status()).toBe('ready');
  });

  test('a killed merge is taken back or completed, and the status says which', { tags: 'slow' }, async () => {
    project.write({ [planPath]: `${plan}Mine.\n` });
    const before = checkout();
    const killCli = `kill -9 $(cat '${project.folder}/pid')`;
    const killedAfter = async (words: string, script: string) => {
      afterGit(words, script);
      const child = project.spawn('merge', campaign.id);
      project.write({ [join(project.folder, 'pid')]: String(child.pid) });
      return await child;
    };

    expect((await killedAfter('--dry-run', 'kill -9 $PPID')).exitCode).toBe(4);
    expect(checkout()).toEqual(before);

    await killedAfter(`--no-recurse-submodules ${base}`, `${killCli} $PPID`);
    expect(existsSync(join(project.repo, 'src/one.js'))).toBe(true);
    expect([await status(), ...checkout(), project.read(planPath)]).toEqual(['ready', ...before, `${plan}Mine.\n`]);

    await killedAfter('--dry-run', killCli);
    expect([await status(), checkout()[1], project.read(planPath)]).toEqual([
      'merged',
      before[1],
      `${ticked(plan)}Mine.\n`,
    ]);

    afterGit('belay: undo', 'kill -9 $PPID');
    expect(await merge('--undo')).toMatchObject({ exitCode: 0, json: { status: 'ready' } });
    expect([...checkout(), existsSync(join(project.repo, '.git/index.lock'))]).toEqual([...before, false]);
  });
});

describe('a campaign that gave up, in a shallow clone with an untracked plan and a broken signer', () => {
  const plan = planOf('Add one', 'Never');

  shareCampaign('gave_up', () => {
    const it = new Project({ [planPath]: null });
    it.commit({ 'notes.txt': 'notes\n' });
    it.git('clone', '--quiet', '--depth=1', '--no-local', '.', '../shallow');
    rmSync(it.repo, { recursive: true });
    execFileSync('mv', [join(it.folder, 'shallow'), it.repo]);
    it.write({ [planPath]: plan, [join(it.home, '.gitconfig')]: '[commit]\ngpgSign = true\n[gpg]\nprogram = false\n' });
    it.script({ ...honest(1, 'one'), 'red 2': { write: { 'draft.txt': 'Half an idea.\n' }, reply: { nonsense: 1 } } });
    return it;
  });

  test('it merges only through a finished task, and an undo gives the plan back', { tags: 'slow' }, async () => {
    project.git('config', 'commit.gpgSign', 'false');
    project.write({ '.git/info/exclude': 'conductor/\n' });
    expect(await merge()).toMatchObject(refusal('not_green', '--through'));
    expect((await merge('--through', '2')).exitCode).toBe(2);
    expect(await merge('--through', '1')).toMatchObject(merged);
    expect([project.read(planPath), checkout()[1], mergeGates().length]).toEqual([ticked(plan), '', 1]);
    expect((await merge('--undo')).json).toMatchObject({ status: 'gave_up', signal: 'red_phase' });
    expect([project.read(planPath), ...checkout()]).toEqual([plan, base, '']);
  });

  test('a signer signs only the merge, and none lands if it fails or blocks', { tags: 'slow' }, async () => {
    const before = checkout();
    expect(await merge('--through', '1')).toMatchObject(refusal('signing_failed'));

    const pidFile = join(project.folder, 'signer');
    project.git('config', 'gpg.program', program('gpg', `echo $$ >'${pidFile}'; exec tail -f /dev/null`));
    const closing = new AbortController();
    const blocked = api(closing.signal).review.merge({ id: campaign.id, through: '1' });
    await whenTrue(project.folder, () => existsSync(pidFile) && readFileSync(pidFile, 'utf8').endsWith('\n'));
    closing.abort();
    await expect(blocked).rejects.toMatchObject({ code: 'signing_failed' });
    process.kill(Number(readFileSync(pidFile, 'utf8')));
    expect([await status(), ...checkout()]).toEqual(['gave_up', ...before]);

    program('gpg', String.raw`cat >/dev/null; printf '\n[GNUPG:] SIG_CREATED ' >&2; echo a-signature`);
    expect(await merge('--through', '1')).toMatchObject(merged);
    expect(['trunk', 'trunk^2'].map((it) => project.git('cat-file', 'commit', it).includes('gpgsig'))).toEqual([
      true,
      false,
    ]);
    expect(mergeGates()).toHaveLength(1);
  });

  test('discarding keeps its commits and its unfinished work, and frees the track', async () => {
    await project.belay('review', campaign.id);
    expect((await project.belay('discard', campaign.id)).json).toMatchObject({ status: 'discarded', signal: null });
    expect(project.git('rev-parse', `refs/belay/${campaign.id}/branch`)).toBe(campaign.tasks[0].commit);
    expect(project.git('show', `refs/belay/${campaign.id}/unfinished:draft.txt`)).toBe('Half an idea.');
    expect(project.git('branch', '--list', 'autodev/*')).toBe('');
    expect(await merge('--through', '1')).toMatchObject(refusal('wrong_state', 'discarded'));
    expect((await project.run('--detach')).json.branch).toBe('autodev/maths-2');
  });

  test('it can be discarded when its commits are gone for good', async () => {
    rmSync(join(campaign.ledger, '..', 'branch.bundle'));
    rmSync(`${project.repo}.belay`, { recursive: true });
    await project.spawn('exec', '--', 'true');
    expect(await project.belay('review', campaign.id)).toMatchObject(refusal('wrong_state', 'gone'));
    expect((await project.belay('discard', campaign.id)).json.status).toBe('discarded');
  });
});

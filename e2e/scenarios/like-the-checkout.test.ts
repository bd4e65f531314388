import { mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { Project, promptsOf } from '../support/project.ts';
import { inSandbox, quickProject, quickTask, runAndMerge } from '../support/repositories.ts';
import { planOf, planPath, sourceFor, starterFiles, testFor } from '../support/starter-files.ts';

// What passes in the user's checkout passes in a workspace, and what fails there fails.

const slow = { tags: 'slow' };
const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
const noStarter = Object.fromEntries(Object.keys(starterFiles).map((path) => [path, null]));

test('a project in a folder of its repository has its own tracks, settings and tests', slow, async () => {
  await using project = new Project({
    ...noStarter,
    'belay.toml': 'test = "false"\n',
    ...under('services/api', {
      ...starterFiles,
      'belay.toml': 'checks = ["test -f src/zero.js"]\ntest_files = ["test"]\n',
    }),
  });
  project.configure({}, { test: 'exit 9', proof: { mutants: 2, second_opinion: false } });
  const base = project.git('rev-parse', 'HEAD');
  const inside = ['--repo', join(project.repo, 'services/api/src')];
  expect((await project.belay('tracks', ...inside)).json).toMatchObject([
    { name: 'maths', path: `services/api/${planPath}` },
  ]);
  const red = { write: { 'services/api/test/one.test.js': testFor('one') } };
  project.script({ red, green: { reply: { blocked: 'Not today.' } } });
  const stopped = (await project.run(...inside)).json;
  expect(promptsOf(stopped)[0]).toContain('The project is the folder `services/api`');

  // From the top, where the tests are others.
  project.script({ red, green: { write: { 'services/api/src/one.js': sourceFor('one') } } });
  const { json, proofs } = await project.run('--resume');
  expect([json.status, proofs]).toEqual(['ready', ['proven']]);
  project.commit({ 'notes.txt': 'The base moves, so the merge runs the gates.\n' });
  expect((await project.belay('merge', json.id)).json.status).toBe('merged');
  expect(project.read(`services/api/${planPath}`)).toBe(planOf('Add one').replace('[ ]', '[x]'));
  expect((await project.belay('prove', `${base}..HEAD`, ...inside)).json).toMatchObject([{ proof: 'proven' }]);
});

test('with no belay.toml, the project is the outermost folder that has tests', slow, async () => {
  await using project = new Project({
    ...noStarter,
    'package.json': '{ "scripts": { "format": "prettier ." } }',
    ...under('api', starterFiles),
    ...under('api/packages/core', starterFiles),
  });
  const folderFrom = async (path) =>
    (await project.belay('setup', '--dry-run', '--repo', join(project.repo, path))).json.folder;
  expect([await folderFrom('api/packages/core'), await folderFrom('.')]).toEqual(['api', undefined]);
  project.write({ 'new/belay.toml': '' });
  expect((await project.belay('setup', '--repo', join(project.repo, 'new'))).json.error.message).toMatch(
    /^Nothing in new is committed/,
  );
});

test('a copied link to a monorepo’s package leads to the workspace’s, so breaking it shows', slow, async () => {
  await using project = quickProject({
    '.gitignore': 'node_modules\n',
    'packages/core/index.js': 'exports.word = "old";\n',
    'test/zero.sh': `node -e 'process.exit(require("@shop/core").word === "old" && require("left") === 1 ? 0 : 1)'\n`,
  });
  project.write({ 'node_modules/.store/left/index.js': 'module.exports = 1;\n', 'node_modules/@shop/.keep': '' });
  symlinkSync(join(project.repo, 'packages/core'), join(project.repo, 'node_modules/@shop/core'));
  symlinkSync('.store/left', join(project.repo, 'node_modules/left'));
  project.configure({}, { copy: ['node_modules'], proof: { mutants: 0, second_opinion: false } });
  project.script({
    ...quickTask,
    'green 1 1': { write: { ...quickTask.green.write, 'packages/core/index.js': 'exports.word = "broken";\n' } },
    green: { write: { 'packages/core/index.js': 'exports.word = "old";\n' } },
  });
  const { rows } = await project.run();
  const greens = rows.filter(({ type, gate }) => type === 'receipt' && gate === 'green');
  expect(greens.map(({ verdict }) => verdict)).toEqual(['fail', 'pass']);
});

test('a workspace has the user’s branches and tags as of each start, and keeps a person’s own', slow, async () => {
  await using project = quickProject();
  const refs = () =>
    inSandbox(project, `git for-each-ref --format='%(refname) %(objectname)' refs/heads refs/tags refs/remotes`);
  const theirs = () => project.git('for-each-ref', '--format=%(refname) %(objectname)');
  project.git('branch', 'release');
  project.git('tag', 'v0');
  expect(await refs()).toBe(theirs());

  project.commit({ 'notes.txt': 'later\n' });
  project.git('branch', '--delete', 'release');
  project.git('branch', 'release/1');
  project.git('tag', '--delete', 'v0');
  project.git('tag', '--annotate', '--message=One', 'v1');
  project.git('update-ref', 'refs/remotes/origin/main', 'HEAD^');
  project.git('symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/main');
  expect(await refs()).toBe(theirs());
  expect(await inSandbox(project, 'git describe; git diff --name-only origin/main...HEAD')).toBe('v1\nnotes.txt');

  project.git('-C', `${project.repo}.belay/w1`, 'branch', 'mine');
  expect(await refs()).toContain('refs/heads/mine');
});

test('a test may commit in a scratch repository, as the user or as whoever it names', slow, async () => {
  await using project = quickProject();
  project.git('config', '--global', 'user.name', 'Zoë "Z" O\\Brien');
  project.git('config', '--global', 'init.defaultBranch', 'stem');
  const commit = 'git commit -q --allow-empty -m x && git log -1 --format=%an';
  const script = `cd "$(mktemp -d)" && git init -q && git branch --show-current && ${commit} && git config user.name Other && ${commit}`;
  expect(await inSandbox(project, script)).toBe('stem\nZoë "Z" O\\Brien\nOther');
});

test('a granted folder is where the checkout’s relative paths expect it, and stays read-only', slow, async () => {
  await using project = quickProject({}, 'app');
  const repo = join(project.folder, 'code', 'team', 'app');
  mkdirSync(join(repo, '..'), { recursive: true });
  project.git('clone', '.', repo);
  project.write({
    [join(repo, '../shared/word.cjs')]: 'module.exports = "near";',
    [join(repo, '../../far/word')]: 'far\n',
    [join(repo, '../private/word')]: 'private\n',
  });
  const look = async (...read) => {
    project.configure({ projects: { [repo]: { read } } });
    const script = `node -p 'require("../shared/word.cjs")'; cat ../../far/word ../private/word 2>/dev/null; touch ../shared/new 2>/dev/null || echo refused`;
    return (await project.spawn('exec', '--repo', repo, '--', 'sh', '-c', script)).stdout;
  };
  expect(await look('../shared', '../../far')).toBe('near\nfar\nrefused');
  expect(await look('..')).toBe('near\nprivate\nrefused');
});

test.for(['blob:none', 'tree:0'])(
  'a sparse clone with --filter=%s runs and merges, also after a pull',
  slow,
  async (filter) => {
    await using project = quickProject({ 'far/away.txt': 'old\n', 'test/zero.sh': 'test -s far/away.txt\n' });
    project.git('config', 'uploadpack.allowFilter', 'true');
    const partial = join(project.folder, 'partial');
    project.git('clone', `--filter=${filter}`, '--sparse', pathToFileURL(project.repo).href, partial);
    project.git('-C', partial, 'sparse-checkout', 'set', 'conductor', 'test');
    project.configure({ projects: { [partial]: { proof: { mutants: 0, second_opinion: false } } } });

    renameSync(project.repo, `${project.repo}-away`);
    mkdirSync(project.repo);
    expect((await project.run('--repo', partial)).json.error.message).toMatch(
      /is a partial clone.*could not be fetched/,
    );
    renameSync(`${project.repo}-away`, project.repo);

    expect((await project.belay('setup', '--repo', partial)).exitCode).toBe(0);
    for (const text of ['newer\n', 'newest\n']) project.commit({ 'far/away.txt': text });
    project.git('-C', partial, 'pull');
    project.script(quickTask);
    await runAndMerge(project, '--repo', partial);
    expect(project.git('-C', partial, 'show', 'HEAD:src/one.txt', 'HEAD:far/away.txt')).toBe('one\nnewest');
    expect(project.git('-C', partial, 'status', '--porcelain')).toBe('');
  },
);

import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Project, readLines } from '../support/project.ts';
import { inSandbox, runAndMerge, saidBy } from '../support/repositories.ts';
import { honest, sourceFor, testFor } from '../support/starter-files.ts';

const local = ['-c', 'protocol.file.allow=always'];

function commitIn(project, folder, files) {
  project.write(Object.fromEntries(Object.entries(files).map(([path, text]) => [join(folder, path), text])));
  project.git('-C', folder, 'add', '--all');
  project.git('-C', folder, 'commit', '--quiet', '--message=Work');
}

/** `vendor/my lib` has `deep` in it. Both pin commits that were never pushed, and their upstreams are gone. */
function withSubmodules() {
  const project = new Project({ '.gitattributes': '*.txt text eol=crlf\n' });
  const [lib, deep] = ['lib', 'deep'].map((name) => join(project.folder, name));
  for (const folder of [lib, deep]) {
    project.git('init', folder);
    commitIn(project, folder, { 'index.js': sourceFor('old'), 'notes.txt': 'one\ntwo\n' });
  }
  project.git('-C', lib, ...local, 'submodule', 'add', deep, 'deep');
  commitIn(project, lib, {});
  project.git(...local, 'submodule', 'add', lib, 'vendor/my lib');
  project.git(...local, 'submodule', 'update', '--init', '--recursive');
  const own = join(project.repo, 'vendor/my lib');
  commitIn(project, join(own, 'deep'), { 'index.js': sourceFor('deep') });
  commitIn(project, own, { 'index.js': "export { value } from './deep/index.js';\n" });
  project.commit({
    'src/lib.js': "export { value } from '../vendor/my lib/index.js';\n",
    'test/lib.test.js': testFor('lib', 'deep'),
  });
  for (const folder of [lib, deep]) rmSync(folder, { recursive: true });
  return project;
}

test(
  'submodules are filled with the pinned commits, which only the user has, through to a merge',
  { tags: 'slow' },
  async () => {
    await using project = withSubmodules();
    project.write({
      'vendor/my lib/deep/index.js': sourceFor('an edit of the user’s'),
      'belay.toml': 'setup = "git submodule update --init --recursive"',
    });
    project.script(honest(1, 'one'));
    const pin = project.git('rev-parse', 'HEAD:vendor/my lib');
    const { workspace, tasks, ledger } = await runAndMerge(project);
    expect(tasks[0].proof).toBe('proven');
    expect(readLines(ledger).findLast(({ tests }) => tests).tests).toMatchObject({ passed: 3, failed: 0 });
    expect(project.git('rev-parse', 'HEAD:vendor/my lib')).toBe(pin);
    expect(project.read(join(workspace, 'vendor/my lib/notes.txt'))).toBe('one\ntwo\n');
    expect(project.read('vendor/my lib/deep/index.js')).toContain('an edit of the user’s');
  },
);

test('neither the agent nor its tests can change a submodule, and both are told so', { tags: 'slow' }, async () => {
  await using project = withSubmodules();
  const file = 'vendor/my lib/deep/index.js';
  const attempts = [`echo x > "${file}"`, 'touch "vendor/my lib/new"', 'mv vendor moved', 'rmdir "vendor/my lib"'];
  const patcher = `import { writeFileSync } from 'node:fs';\nwriteFileSync('${file}', '');\n${sourceFor('one')}`;
  project.script({
    'red 1': { ...honest(1, 'one')['red 1'], sh: attempts.map((it) => `${it} && echo did it`).join('; ') },
    'green 1 1': { write: { 'src/one.js': patcher } },
    'green 1 2': honest(1, 'one')['green 1'],
  });
  const { json, rows } = await project.run();
  expect(saidBy(json)).toContain('Read-only file system');
  expect(saidBy(json)).not.toContain('did it');
  expect(rows.find(({ type }) => type === 'step_failed').output).toContain('EROFS');
  expect([json.status, project.read(join(json.workspace, file))]).toEqual(['ready', sourceFor('deep')]);
});

test(
  'an edit that reaches a submodule all the same ends the campaign before any gate, and stays there',
  { tags: 'slow' },
  async () => {
    await using project = withSubmodules();
    const go = join(project.folder, 'script', 'go');
    project.script({
      red: { ...honest(1, 'one')['red 1'], sh: `touch waiting; until [ -e ${go} ]; do sleep 0.05; done` },
    });
    const { json } = await project.run('--detach');
    const file = join(json.workspace, 'vendor/my lib/index.js');
    await expect.poll(() => existsSync(join(json.workspace, 'waiting')), { timeout: 60_000 }).toBe(true);
    project.write({ [file]: 'from outside', [go]: '' });
    const status = async () => (await project.belay('status', json.id)).json;
    await expect.poll(status, { timeout: 60_000 }).toMatchObject({ status: 'gave_up', signal: 'environment' });
    expect((await status()).reason).toContain('submodule vendor/my lib');
    expect(project.read(file)).toBe('from outside');
  },
);

test('a reused workspace follows a submodule that moves on, is emptied, or goes', { tags: 'slow' }, async () => {
  await using project = withSubmodules();
  const look = () => inSandbox(project, 'git status --short; cat vendor/*/index.js');
  expect(await look()).toContain('./deep/index.js');
  commitIn(project, join(project.repo, 'vendor/my lib'), { 'index.js': 'newer' });
  project.commit({});
  expect(await look()).toBe('newer');
  project.git('submodule', 'deinit', '--force', '--all');
  rmSync(join(project.repo, '.git/modules'), { recursive: true });
  expect(await look()).toMatch(/^cat: .*No such file/);
  project.git('rm', 'vendor/my lib');
  project.commit({ 'vendor/my lib/index.js': 'plain\n' });
  expect(await inSandbox(project, 'echo edit >> vendor/*/index.js; cat vendor/*/*')).toBe('plain\nedit');
});

test('a linked worktree borrows the submodules of the main one', { tags: 'slow' }, async () => {
  await using project = withSubmodules();
  const linked = join(project.folder, 'linked');
  project.git('worktree', 'add', linked);
  const { stdout } = await project.spawn('exec', '--repo', linked, '--', 'cat', 'vendor/my lib/deep/index.js');
  expect(stdout).toContain('"deep"');
});

test('a pin that the user has not fetched is refused, with the remedy', { tags: 'slow' }, async () => {
  await using project = withSubmodules();
  project.git('update-index', '--cacheinfo', `160000,${'1'.repeat(40)},vendor/my lib`);
  project.git('commit', '--message=Pulled');
  const { exitCode, json } = await project.run();
  expect([exitCode, json.error.message]).toEqual([4, expect.stringMatching(/my lib .*1111111.*submodule update/)]);
});

import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { inSandbox, quickProject, quickTask, runAndMerge, saidBy, writeProgram } from '../support/repositories.ts';
import { planPath } from '../support/starter-files.ts';

const changedBy = (project, repo) => project.git('-C', repo, 'diff', '--numstat', 'HEAD^', 'HEAD').split('\n');
const taskAlone = [`1\t1\t${planPath}`, '1\t0\tsrc/one.txt', '1\t0\ttest/one.sh'];

describe('line endings and odd checkouts', () => {
  test(
    'a linked worktree of a shallow clone on master, with mixed endings that the attributes forbid',
    { tags: 'slow' },
    async () => {
      await using project = quickProject({ 'dos ü.txt': 'a\r\nb\r\n', 'mixed.bat': 'a\r\nb\n', 'unix.txt': 'a\nb\n' });
      project.write({
        '.gitattributes': '*.txt text\n*.bat eol=crlf\n',
        [planPath]: '# Maths\r\n\r\n- [ ] Add one\r\n',
      });
      project.git('add', '.gitattributes', planPath);
      project.git('commit', '--message=Attributes');
      project.git('branch', 'master');
      const [shallow, linked] = ['shallow', 'дерево 木 (1)'].map((name) => join(project.folder, name));
      project.git('clone', '--depth=1', '--no-single-branch', pathToFileURL(project.repo).href, shallow);
      project.git('-C', shallow, 'worktree', 'add', linked, 'master');
      project.script({ ...quickTask, green: { ...quickTask.green, sh: 'touch *.txt *.bat' } });
      expect((await runAndMerge(project, '--repo', linked)).base).toBe('master');
      expect(changedBy(project, linked)).toEqual(taskAlone);
      expect(project.read(join(linked, planPath))).toBe('# Maths\r\n\r\n- [x] Add one\r\n');
    },
  );

  test.for<[string, Record<string, string>, string[]]>([
    ['core.autocrlf', { 'unix.txt': 'a\n' }, ['--config=core.autocrlf=true', '--config=core.safecrlf=false']],
    ['an eol attribute', { '.gitattributes': '*.md text eol=crlf\n' }, []],
  ])('a checkout that %s gives CRLF keeps LF in its commits', { tags: 'slow' }, async ([, files, flags]) => {
    await using project = quickProject(files);
    const clone = join(project.folder, 'clone');
    project.git('clone', ...flags, '.', clone);
    project.script(quickTask);
    await runAndMerge(project, '--repo', clone);
    expect(changedBy(project, clone)).toEqual(taskAlone);
    expect(project.read(join(clone, planPath))).toBe('# Maths\r\n\r\n- [x] Add one\r\n');
    expect(project.git('-C', clone, 'status', '--short')).toBe('');
  });

  test('a clone that left out old contents', { tags: 'slow' }, async () => {
    await using project = quickProject({ 'old.txt': 'old' });
    project.commit({ 'old.txt': 'new' });
    project.git('config', 'uploadpack.allowFilter', 'true');
    const partial = join(project.folder, 'partial');
    project.git('clone', '--filter=blob:none', pathToFileURL(project.repo).href, partial);
    project.script(quickTask);
    await runAndMerge(project, '--repo', partial);
    expect(changedBy(project, partial)).toEqual(taskAlone);
  });
});

test(
  'a monorepo’s tests exercise the workspace’s packages, even where the checkout’s folder is granted',
  { tags: 'slow' },
  async () => {
    const manifest = (name, more = {}) => JSON.stringify({ name, version: '1.0.0', type: 'module', ...more });
    const testOf = (word) => `import { word } from 'core';\nif (word !== '${word}') process.exit(1);\n`;
    await using project = quickProject({
      'belay.toml': null,
      '.gitignore': 'node_modules\n',
      '.npmrc': 'audit=false\n',
      'package.json': manifest('root', { workspaces: ['packages/*'] }),
      'packages/core/package.json': manifest('core', { main: 'index.js' }),
      'packages/core/index.js': "export const word = 'old';\n",
      'packages/app/package.json': manifest('app', {
        dependencies: { core: '1' },
        scripts: { test: 'node app.test.js' },
      }),
      'packages/app/app.test.js': testOf('old'),
    });
    const repo = join(project.folder, 'code', 'mono');
    project.git('clone', '.', repo);
    // Here the red test would pass.
    project.write({
      [join(repo, 'packages/core/index.js')]: "export const word = 'new';\n",
      [join(repo, 'node_modules/.keep')]: '',
    });
    symlinkSync(join(repo, 'packages/core'), join(repo, 'node_modules/core'));
    project.configure({ projects: { [repo]: { read: [join(project.folder, 'code')] } } });
    project.script({
      red: {
        write: { 'packages/app/app.test.js': testOf('new') },
        sh: `cat '${repo}/package.json'; realpath node_modules/core`,
      },
      green: {
        write: { 'packages/core/index.js': "export const word = 'new';\n" },
        reply: { changed_tests: 'The word is new' },
      },
    });
    const { json, proofs } = await project.run('--repo', repo);
    expect([json.status, proofs]).toEqual(['ready', ['proven']]);
    expect(saidBy(json).split('\n', 2)).toEqual([
      expect.stringContaining('No such file'),
      `${json.workspace}/packages/core`,
    ]);
  },
);

test('setup may install git hooks, and none is kept, committed or run', { tags: 'slow' }, async () => {
  // What lefthook, pre-commit and husky each do.
  const install = `set -e
    hooks=$(git rev-parse --git-path hooks)
    mv "$hooks/pre-push" "$hooks/pre-push.old" 2>/dev/null || true
    cp hook "$hooks/pre-push"; echo sum > "$(git rev-parse --git-path info)/lefthook.checksum"
    mkdir -p .husky/_; cp hook .husky/_/post-merge; git config core.hooksPath .husky/_
    git log -1; git status`;
  await using project = quickProject({ 'install.sh': install });
  const marker = join(project.home, 'ran');
  for (const path of ['hook', '.husky/post-merge', '.husky/reference-transaction'])
    writeProgram(project, join(project.repo, path), `#!/bin/sh\ntouch '${marker}'\n`);
  project.commit({ 'belay.toml': `setup = "sh install.sh"\n${project.read('belay.toml')}` });
  project.git('config', 'core.hooksPath', '.husky');
  project.script(quickTask);
  const { workspace } = await runAndMerge(project);
  expect([existsSync(marker), changedBy(project, project.repo)]).toEqual([false, taskAlone]);
  const hooks = project.git('-C', workspace, 'config', 'core.hooksPath');
  expect(project.read(join(hooks, 'pre-push'))).toContain('pushing is disabled');
});

test(
  'a repository that the project’s own tests leave among their fixtures is not held against the agent',
  { tags: 'slow' },
  async () => {
    await using project = quickProject({ 'test/fixture/file': '', 'test/zero.sh': 'git init -q test/fixture\n' });
    project.script(quickTask);
    expect((await project.run()).proofs).toEqual(['proven']);
  },
);

test(
  'a folder in the checkout can be granted, and the rest of the checkout stays hidden',
  { tags: 'slow' },
  async () => {
    await using project = quickProject();
    project.write({ 'data/set.csv': 'rows\n' });
    project.configure({}, { read: [join(project.repo, 'data')] });
    expect(await inSandbox(project, `cd '${project.repo}'; cat data/set.csv; ls`)).toBe('rows\ndata');
  },
);

describe('copy', () => {
  test(
    'copied files work in the sandbox, and reach no commit even if the agent stops ignoring them',
    { tags: 'slow' },
    async () => {
      await using project = quickProject({
        '.gitignore': '.env\nlocal/\n',
        '.env.example': 'as committed\n',
        'test/zero.sh': 'grep -q KEY .env && local/tool && grep -q committed .env.example\n',
      });
      project.write({ [join(project.home, 'vault')]: 'KEY=1', '.env.example': 'edited\n' });
      symlinkSync(join(project.home, 'vault'), join(project.repo, '.env'));
      writeProgram(project, join(project.repo, 'local/tool'), '#!/bin/sh\n');
      project.configure({}, { copy: ['.env*', 'local/'] });
      project.script({
        ...quickTask,
        green: { write: { ...quickTask.green.write, '.gitignore': '!.env\n!local/\n!local/*\n' } },
      });
      await runAndMerge(project);
      expect(changedBy(project, project.repo)).toEqual(['3\t2\t.gitignore', ...taskAlone]);
    },
  );

  test('a file leaves the workspace when its grant is withdrawn', { tags: 'slow' }, async () => {
    await using project = quickProject({ '.gitignore': '.env\n' });
    project.write({ '.env': 'KEY=1' });
    project.configure({}, { copy: ['.env'] });
    expect(await inSandbox(project, 'cat .env')).toBe('KEY=1');
    project.configure({});
    expect(await inSandbox(project, 'cat .env')).toContain('No such file');
  });
});

test(
  'temporary files land in scratch, with room for a socket however long the path, and /tmp is private',
  { tags: 'slow' },
  async () => {
    await using project = new Project({}, 'a-long-name-'.repeat(7));
    const listen = `require('net').createServer().listen(os.tmpdir() + '/a-tool-of-some-kind.sock', () => process.exit())`;
    const fixed = `${project.folder}.tmp`;
    const script = `node -e "${listen}"; touch "$TMP/one" "$TEMP/two"; echo kept > ${fixed}; cat ${fixed}`;
    expect(await inSandbox(project, script)).toBe('kept');
    expect(readdirSync(`${project.repo}.belay/.w1/agent-tmp`)).toEqual(
      expect.arrayContaining(['a-tool-of-some-kind.sock', 'one', 'two']),
    );
    expect(existsSync(fixed)).toBe(false);
  },
);

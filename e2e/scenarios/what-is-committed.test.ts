import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Project } from '../support/project.ts';
import { quickProject, quickTask, runAndMerge } from '../support/repositories.ts';
import { costing, experiments, research, researchProject } from '../support/research.ts';
import { planOf, planPath } from '../support/starter-files.ts';

const slow = { tags: 'slow' };
const green = (sh: string) => ({ ...quickTask.green, sh });
const failuresIn = (rows) => rows.flatMap(({ type, reason }) => (type === 'step_failed' ? reason : []));
const filesOn = (project: Project, branch: string) => project.git('ls-tree', '-r', '--name-only', branch).split('\n');
const doubtsOf = async (project: Project, id: string) => (await project.belay('review', id)).json.needs_a_person;

function storedText({ belayHome }: Project) {
  return readdirSync(belayHome, { recursive: true, withFileTypes: true })
    .flatMap((it) => (it.isFile() ? readFileSync(join(it.parentPath, it.name), 'utf8') : []))
    .join('\n');
}

describe('granted secrets', () => {
  const secrets = /tok-9f8e7d6c|pw-1a2b3c4d/;
  function granting(files = {}) {
    const project = quickProject({
      '.gitignore': '.env\n',
      'test/zero.sh': 'cat .env; echo $DATABASE_URL\n',
      ...files,
    });
    project.write({ '.env': 'HOST=localhost\r\nTOKEN=tok-9f8e7d6c\r\n' });
    project.env.DATABASE_URL = 'postgres://app:pw-1a2b3c4d@localhost/shop';
    project.configure({}, { copy: ['.env'], env: ['DATABASE_URL'] });
    return project;
  }

  test('reach no stored file and no commit, and ordinary values stay', async () => {
    await using project = granting();
    project.script({
      ...quickTask,
      'green 1 1': green('cat .env; cp .env .env.example; echo $DATABASE_URL | base64 -w 44 >url.txt'),
      'green 1 2': { sh: 'rm url.txt' },
    });
    const { json, rows, proofs, stderr } = await project.run('--hint', 'Try tok-9f8e7d6c');
    expect(failuresIn(rows)).toEqual([
      expect.stringMatching(/\.env\.example \(TOKEN in \.env\), url\.txt \(DATABASE_URL\)/),
    ]);
    expect(proofs).toEqual(['proven']);
    expect(storedText(project)).toContain('HOST=localhost\r\nTOKEN=[redacted]');
    expect(storedText(project) + stderr).not.toMatch(secrets);
    const turns = project.git('-C', json.workspace, 'for-each-ref', '--format=%(objectname)').split('\n');
    expect(() => project.git('-C', json.workspace, 'grep', '-E', secrets.source, ...turns)).toThrow('Command failed');
  });

  test('belay prove prints none, and doubts a commit that has one', slow, async () => {
    await using project = granting();
    project.commit({ 'notes.txt': 'tok-9f8e7d6c\n', 'src/a.js': '// eslint-disable tok-9f8e7d6c\n' });
    const { json } = await project.belay('prove', 'HEAD~..HEAD');
    expect(json[0].doubts.map(({ kind }) => kind)).toEqual(['secret', 'secret', 'suppression']);
    project.commit({ 'test/zz.sh': 'false\n' });
    project.commit({ 'more.txt': '' });
    const red = await project.spawn('prove', 'HEAD~..HEAD');
    expect(red.stderr).toContain('TOKEN=[redacted]');
    expect(JSON.stringify(json) + red.stderr).not.toMatch(secrets);
  });
});

test('the review names a credential that one task adds and the next removes', slow, async () => {
  await using project = quickProject({ 'belay.toml': '', [planPath]: planOf('Add', 'Remove') });
  project.script({
    'red 1': { write: { 'key.txt': `ghp_${'a'.repeat(36)}` } },
    'red 2': { sh: 'mv key.txt b; echo >b' },
  });
  const { json } = await project.run();
  expect((await doubtsOf(project, json.id))[0]).toMatchObject({
    kind: 'secret',
    path: 'key.txt',
    commit: json.tasks[0].commit,
  });
});

describe('a required filter', () => {
  const rot13 = 'tr a-zA-Z n-za-mN-ZA-M';
  function encrypting(attributes: string, files = {}) {
    const project = quickProject({ '.gitattributes': attributes });
    for (const [key, value] of Object.entries({ clean: rot13, smudge: rot13, required: 'true' }))
      project.git('config', `filter.rot.${key}`, value);
    project.commit(files);
    return project;
  }

  test('refuses its files by name, even if the attribute is dropped, and lets them move', slow, async () => {
    await using project = encrypting('private/** filter=rot\n', {
      'private/old': 'hidden\n',
      'private/moves': 'moved\n',
    });
    project.script({
      ...quickTask,
      'green 1 1': green('echo clear | tee private/new >>private/old; mv private/moves private/moved'),
      'green 1 2': { sh: 'cp .gitattributes ~/kept; : >.gitattributes; echo clear >private/new' },
      'green 1 3': { sh: 'cp ~/kept .gitattributes' },
    });
    const { json, rows } = await project.run();
    expect(failuresIn(rows)).toEqual([
      expect.stringContaining('private/new, private/old through the filter "rot"'),
      expect.stringContaining('private/new through the filter "rot"'),
    ]);
    expect((await project.belay('merge', json.id)).json.status).toBe('merged');
    expect(filesOn(project, 'trunk:private')).toEqual(['moved', 'old']);
    expect([project.read('private/old'), project.read('private/moved')]).toEqual(['hidden\n', 'moved\n']);
  });

  test('keeps an encrypted plan from being committed in clear', slow, async () => {
    await using project = encrypting('conductor/** filter=rot\n', { [planPath]: planOf('Add a file') });
    project.script(quickTask);
    await runAndMerge(project);
    expect(project.git('show', `trunk:${planPath}`)).toContain('[ ] Nqq n svyr');
    expect(project.read(planPath)).toContain('[x] Add a file');
  });
});

describe('ignored files', () => {
  test('what the global file and info/exclude name is committed by neither the agent nor Belay', slow, async () => {
    await using project = quickProject({ [planPath]: null });
    project.write({
      [join(project.home, '.config/git/ignore')]: '\uFEFF*.swp\r\n.idea/\r\n',
      '.git/info/exclude': 'conductor/\n!kept.swp\nnotes.local',
      [planPath]: planOf('Add one'),
    });
    const before = filesOn(project, 'trunk');
    project.script({
      ...quickTask,
      'green 1 1': green('mkdir .idea; touch .idea/a a.swp kept.swp notes.local; echo "!a.swp" >.gitignore'),
      'green 1 2': { sh: 'rm .gitignore' },
    });
    const { json, rows } = await project.run();
    expect(failuresIn(rows)).toEqual([expect.stringContaining('ignore a.swp,')]);
    await project.belay('merge', json.id);
    expect(filesOn(project, 'trunk').filter((it) => !before.includes(it))).toEqual([
      'kept.swp',
      'src/one.txt',
      'test/one.sh',
    ]);
    expect(project.read(planPath)).toContain('[x] Add one');
    await project.belay('merge', json.id, '--undo');
    expect(project.read(planPath)).toContain('[ ] Add one');
  });

  test('an emptied .gitignore is a doubt that names what it exposes, with no test command too', slow, async () => {
    await using project = quickProject({
      'belay.toml': '',
      '.gitignore': '.env\nbuild/\n*.log\n',
      [planPath]: planOf('Reorder', 'Empty', 'Innocent', 'Later'),
    });
    project.write({ '.env': 'A=1', 'build/out': '' });
    project.script({
      'red 1': { write: { '.gitignore': '*.log\n.env*\nbuild\ncoverage/\n' } },
      'red 2': { write: { '.gitignore': '', 'debug.log': '' } },
      'red 3': { write: { 'a.txt': '' } },
      'red 4': { write: { 'build/late': '' } },
    });
    const { json } = await project.run();
    expect((await doubtsOf(project, json.id)).filter(({ kind }) => kind !== 'claimed')).toMatchObject([
      {
        task: '2',
        kind: 'exposed_files',
        path: '.gitignore',
        text: expect.stringMatching(/committed: debug\.log\..*ignored: \.env, build\/\./),
      },
      { task: '4', kind: 'exposed_files', text: expect.stringContaining('committed: build/late.') },
    ]);
  });
});

describe('file_mb', () => {
  const megabytes = (count: number, path: string) => `head -c ${count}000000 /dev/zero >>'${path}'`;
  const largestObject = (project: Project, workspace: string) =>
    Math.max(
      ...project
        .git('-C', workspace, 'cat-file', '--batch-all-objects', '--batch-check=%(objectsize)')
        .split('\n')
        .map(Number),
    );

  test('a larger file goes back to the agent, and never enters git', async () => {
    await using project = quickProject();
    project.script({
      ...quickTask,
      'green 1 1': green(`${megabytes(21, '-a [b].log')}; ${megabytes(21, 'src/zero.js')}`),
      'green 1 2': { sh: 'rm ./*.log' },
    });
    const { json, rows, proofs } = await project.run();
    expect(failuresIn(rows)).toEqual([expect.stringMatching(/20 MB.*: -a \[b]\.log, src\/zero\.js\.$/)]);
    expect(proofs).toEqual(['proven']);
    expect(largestObject(project, json.workspace)).toBeLessThan(1e6);
  });

  test('the user’s own large files may move and change, and the agent is not blamed for a test’s', slow, async () => {
    await using project = quickProject({
      moves: 'a'.repeat(2e6),
      grows: 'b'.repeat(2e6),
      [planPath]: planOf('Add one'),
    });
    project.configure({}, { limits: { file_mb: 0.5 } });
    project.script({
      red: { write: { 'test/one.sh': `${megabytes(3, 'output.log')}; test -f src/one.txt\n` } },
      green: green('mv moves moved; echo more >>grows'),
    });
    const { json, rows, proofs } = await project.run();
    expect([failuresIn(rows), proofs]).toEqual([[], ['proven']]);
    expect(project.git('-C', json.workspace, 'diff', '--name-only', 'trunk', 'HEAD')).toMatch(/grows\nmoved\nsrc/);
    expect(largestObject(project, json.workspace)).toBeLessThan(3e6);
  });

  test('a file in LFS may be larger, and is searched for secrets all the same', slow, async () => {
    await using project = quickProject({ '.gitattributes': '*.bin filter=lfs -text\n' });
    project.git('lfs', 'install', '--skip-repo');
    project.env.TOKEN = 'tok-9f8e7d6c';
    project.configure({}, { env: ['TOKEN'], limits: { file_mb: 0.5 } });
    project.script({ ...quickTask, 'green 1 1': green(`${megabytes(1, 'large.bin')}; echo $TOKEN >leak.bin`) });
    const { json, rows } = await project.run();
    expect(failuresIn(rows)).toEqual([expect.stringMatching(/out of leak\.bin \(TOKEN\)\.[^.]*\.$/)]);
    expect(project.git('-C', json.workspace, 'ls-tree', '--name-only', 'HEAD').match(/\w+\.bin/g)).toEqual([
      'large.bin',
    ]);
  });

  test('an experiment is held to it, and has its doubt about .gitignore too', slow, async () => {
    await using project = researchProject(
      { experiments: 2, repeats: 1 },
      { 'src/.gitignore': '*.tmp\n' },
      { limits: { file_mb: 0.5 } },
    );
    project.script(
      experiments(
        { ...costing(80), sh: megabytes(1, 'src/table') },
        { ...costing(90), sh: ': >src/.gitignore; touch src/a.tmp' },
      ),
    );
    const { json, verdicts, reasons } = await research(project);
    expect([verdicts, reasons[0]]).toEqual([['refused', 'keep'], expect.stringContaining('src/table')]);
    expect(await doubtsOf(project, json.id)).toMatchObject([
      { task: '2', kind: 'exposed_files', text: expect.stringContaining('src/a.tmp') },
    ]);
  });
});

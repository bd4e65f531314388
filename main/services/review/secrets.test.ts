import { rmSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { pieceBytes } from '#main/system/git/blob-pieces.ts';
import { Project } from '../../../e2e/support/project.ts';
import { findSecrets, pathsWithSecrets, secretsInHistory } from './secrets.ts';

const token = (letter: string) => `ghp_${letter.repeat(36)}`;

function repository(files = {}) {
  const project = new Project(files);
  vi.stubEnv('BELAY_HOME', project.belayHome);
  onTestFinished(() => rmSync(project.folder, { recursive: true }));
  const base = project.git('rev-parse', 'HEAD');
  return { project, search: () => findSecrets(project.repo, ['HEAD', `^${base}`]) };
}

test('every commit is searched, and what the base already held is left alone', async () => {
  const { project, search } = repository({ 'old.txt': `${token('a')}\n`, '.gitignore': '.env\n' });
  project.configure({}, { copy: ['.env'] });
  project.commit({ '.env': 'TOKEN=abc-12345', 'gone.txt': token('b'), 'old.txt': `${token('a')}\nmore\n`, empty: '' });
  const first = project.git('rev-parse', 'HEAD');
  project.commit({ 'gone.txt': null, 'stays.bin': `\0${token('c')}`, 'granted.txt': btoa('TOKEN=abc-12345') });
  project.git('commit', '--allow-empty', '--message', `Use ${token('d')}`);
  const found = await search();
  expect(pathsWithSecrets(found)).toEqual(['gone.txt', 'granted.txt', 'stays.bin']);
  expect(secretsInHistory(found)).toMatchObject([
    { kind: 'secret', commit: first, path: 'gone.txt', text: expect.stringContaining('(github)') },
    { path: undefined, text: expect.stringContaining('The message') },
  ]);
  expect(JSON.stringify(found)).not.toMatch(/ghp_|abc-12345/);
  expect(await findSecrets(project.repo, ['--no-walk', first])).toMatchObject([{ path: 'gone.txt', remains: true }]);
});

test('a merge is searched for what it adds itself, and a large file across its pieces', async () => {
  const { project, search } = repository();
  project.git('switch', '--create', 'side');
  project.commit({ 'large.log': `${' '.repeat(pieceBytes - 10)}${token('a')}${' '.repeat(pieceBytes)}` });
  project.git('switch', 'trunk');
  project.commit({ 'other.txt': 'other' });
  project.git('merge', '--no-commit', 'side');
  project.commit({ 'in merge.txt': token('b') });
  expect((await search()).map(({ path }) => path)).toEqual(['large.log', 'in merge.txt']);
});

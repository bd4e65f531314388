import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { listFolders } from './folders.ts';

const home = mkdtempSync(join(tmpdir(), 'belay-test-'));
for (const name of ['HOME', 'USERPROFILE']) vi.stubEnv(name, home);
for (const folder of ['Code/trainer/.git', 'Code/notes', '.cache', 'data'])
  mkdirSync(join(home, folder), { recursive: true });
writeFileSync(join(home, 'cover.txt'), '');
symlinkSync(join(home, 'gone'), join(home, 'dangling'));
afterAll(() => rmSync(home, { recursive: true }));

test.each([
  ['~', ['Code', 'data']],
  ['', ['Code', 'data']],
  [' ~/co ', ['Code']],
  ['~/.c', ['.cache']],
  ['Code/', ['notes', 'trainer']],
  ['~/missing/', []],
])('completes %j', (typed, names) => {
  expect(listFolders(typed).folders.map(({ name }) => name)).toEqual(names);
});

test('marks a repository, and gives whole paths', () => {
  expect(listFolders('~/Code/tr')).toMatchObject({
    parent: home + sep,
    folders: [{ path: join(home, 'Code', 'trainer', sep), repository: true }],
  });
});

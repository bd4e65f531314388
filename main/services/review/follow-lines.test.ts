import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { followLines } from './follow-lines.ts';

test('a line is followed through edits around it and a rename, and dropped once it is changed', async () => {
  const repo = mkdtempSync(join(tmpdir(), 'belay-test-'));
  onTestFinished(() => rmSync(repo, { recursive: true }));
  const env = { PATH: process.env.PATH, HOME: repo };
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], { cwd: repo, env })
      .toString()
      .trim();
  const commit = (files) => {
    for (const [path, words] of Object.entries(files)) {
      if (words === null) rmSync(join(repo, path));
      else
        writeFileSync(
          join(repo, path),
          words.replace(/\w\s?/g, (word) => `${word.trim().repeat(40)}\n`),
        );
    }
    git('add', '--all');
    git('commit', '--quiet', '--message=Work');
    return git('rev-parse', 'HEAD');
  };
  git('init', '--quiet');
  const first = commit({ 'old é': 'a b c d e f g h', same: 'm', gone: 'z' });
  const tip = commit({ 'old é': null, 'new é': 'x a b y c D e g h', gone: null });
  const places = [
    ...[1, 2, 3, 4, 5, 6, 7].map((line) => ({ commit: first, path: 'old é', line })),
    { commit: first, path: 'old é' },
    { commit: first, path: 'same', line: 1 },
    { commit: first, path: 'gone', line: 1 },
    { commit: null, path: 'same', line: 1 },
  ];
  const at = (line, path = 'new é') => ({ commit: tip, path, line });
  const followed = await followLines(repo, places, tip);
  expect(followed.slice(0, 7)).toEqual([at(2), at(3), at(5), null, at(7), null, at(8)]);
  expect(followed.slice(7)).toEqual([at(undefined), at(1, 'same'), null, null]);
});

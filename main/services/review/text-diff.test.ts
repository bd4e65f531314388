import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { textDiffs } from './text-diff.ts';

const repo = mkdtempSync(join(tmpdir(), 'belay-test-'));
afterAll(() => rmSync(repo, { recursive: true }));
const git = (args, input = '') =>
  execFileSync('git', args, { cwd: repo, env: { PATH: process.env.PATH, HOME: repo }, input })
    .toString()
    .trim();
git(['init', '--quiet']);
for (const setting of ['diff.suppressBlankEmpty', 'color.diff']) git(['config', setting, 'true']);

const store = (bytes) => (bytes === null ? null : git(['hash-object', '-w', '--stdin'], bytes));
const diff = async (before, after) => (await textDiffs(repo, [{ before: store(before), after: store(after) }]))[0];
const latin = (text) => Buffer.from(text, 'latin1');

test('bytes that are not UTF-8 are compared, and stay apart on screen', async () => {
  expect(await diff(latin('a\n\ncafé\n'), latin('a\n\ncafè\n'))).toEqual({
    before: 'a\n\ncafé\n',
    after: 'a\n\ncafè\n',
    hunks: '@@ -1,3 +1,3 @@\n \n \n-\n+\n',
    remarks: ['Not UTF-8, so shown as Latin-1'],
  });
  const mixed = Buffer.concat([Buffer.from('né\n'), latin('\x93q\x94\n')]);
  expect((await diff(null, mixed)).after).toBe('né\n\\x93q\\x94\n');
});

test.for([
  ['a\nb\n', 'a\r\nb\r\n', 'Only line endings changed: LF → CRLF'],
  ['a\r\nb\n', 'a\nb\r\n', 'Only line endings changed'],
  ['a\r\nb\r\n', 'a\r\nc\n', 'Line endings changed: CRLF → LF and CRLF'],
  ['a\n', '\ufeffa\n', 'Byte-order mark added'],
  [latin('é\n'), 'é\n', 'Encoding changed: not UTF-8 → UTF-8'],
  ['a', 'a\nb\n', undefined],
])('%j to %j is remarked on as %s', async ([before, after, remark]) => {
  expect((await diff(before, after)).remarks[0]).toBe(remark);
});

test('each file of a batch gets its own hunks, whatever its lines look like', async () => {
  const tricky = 'a\rb\ndiff --git a/1 b/1\n@@ -1 +1 @@';
  const pairs = [
    ...Array.from({ length: 10 }, () => ({ before: store('a\n\n'), after: store('b\n\n') })),
    { before: null, after: store(tricky) },
    { before: store('gone\n'), after: null },
  ];
  expect((await textDiffs(repo, pairs)).map(({ hunks }) => hunks)).toEqual([
    ...Array.from({ length: 10 }, () => '@@ -1,2 +1,2 @@\n-\n+\n \n'),
    '@@ -0,0 +1,3 @@\n+\n+\n+\n\\\n',
    '@@ -1 +0,0 @@\n-\n',
  ]);
  expect((await diff(null, 'new\n')).hunks).toBe('@@ -0,0 +1 @@\n+\n');
  expect((await diff('gone\n', null)).hunks).toBe('@@ -1 +0,0 @@\n-\n');
});

import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { LentHome, withRenewedTokens } from './lent-home.ts';

const read = (path) => JSON.parse(readFileSync(path, 'utf8'));

function store() {
  const root = mkdtempSync(join(tmpdir(), 'belay-test-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const path = join(root, 'auth.json');
  writeFileSync(path, '{"refresh":"first"}');
  const home = { path: '', env: () => ({}), files: () => ({}), login: { path } };
  const lend = (name) =>
    Object.assign(new LentHome(join(root, name), home, root, []), { file: join(root, name, 'auth.json') });
  return { root, path, lend };
}

test('only new values of known tokens are taken back', () => {
  const kept = { type: 'oauth', url: 'a', tokens: { access: 'a', refresh: 'a', expires: 1, id_token: 'a' } };
  const theirs = {
    type: 'command',
    url: 'b',
    run: 'b',
    tokens: { access: 'b', refresh: '', expires: 2, id_token: {} },
  };
  expect(withRenewedTokens(kept, theirs)).toEqual({ ...kept, tokens: { ...kept.tokens, access: 'b', expires: 2 } });
});

test('a renewal reaches another run while both are working', async () => {
  const { path, lend } = store();
  await using winner = lend('winner');
  await using other = lend('other');
  writeFileSync(winner.file, '{"refresh":"second"}');
  await expect.poll(() => read(other.file), { timeout: 30_000 }).toEqual({ refresh: 'second' });
  expect([read(path), other.loginWasRenewed]).toEqual([{ refresh: 'second' }, true]);
});

test('a link in place of the login is neither read nor written through', async () => {
  const { root, path, lend } = store();
  const outside = join(root, 'outside.json');
  writeFileSync(outside, '{"refresh":"private"}');
  const [reader, writer] = [lend('reader'), lend('writer')];
  for (const { file } of [reader, writer]) {
    rmSync(file);
    symlinkSync(outside, file);
  }
  await reader[Symbol.asyncDispose]();
  expect(read(path)).toEqual({ refresh: 'first' });
  writeFileSync(path, '{"refresh":"second"}');
  await writer[Symbol.asyncDispose]();
  expect(read(outside)).toEqual({ refresh: 'private' });
});

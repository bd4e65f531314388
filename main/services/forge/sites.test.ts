import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { addressOf, isRepositoryPath, knownSites } from './sites.ts';

function sitesFrom(config: string) {
  const home = mkdtempSync(join(tmpdir(), 'belay-sites-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  vi.stubEnv('BELAY_HOME', home);
  writeFileSync(join(home, 'config.toml'), config);
  return knownSites();
}

const config = `
forges."Git.Example.com" = { kind = "gitlab", url = "https://git.example.com/code/" }
forges."work" = { kind = "github", url = "https://github.com", token_env = "WORK_TOKEN" }
forges."gitlab.com".token_env = "LAB_TOKEN"`;

test.for([
  ['git@github.com:a/b.git', 'github.com a/b'],
  ['ssh://git@ssh.github.com:443/a/b.git/', 'github.com a/b'],
  ['https://user:secret@GitHub.com/a/b', 'github.com a/b'],
  ['work:a/b', 'work a/b'],
  ['https://gitlab.com/a/b/c.git', 'gitlab.com a/b/c'],
  ['https://git.example.com/code/a/b.git', 'git.example.com a/b'],
  ['ssh://git@git.example.com:2222/code/b.git', 'git.example.com code/b'],
  ['https://github.com.example.net/a/b', null],
  ['https://github.com@example.net/a/b', null],
  ['https://example.net/github.com/a/b', null],
  ['https://github.com:8443/a/b', null],
  ['https://github.com/a/b/c', null],
  ['https://github.com/a/%2e%2e%2fb', null],
  ['/srv/github.com:a/b', null],
  ['C:/github.com/a/b', null],
])('%s is %s', ([url, expected]) => {
  const address = addressOf(url, sitesFrom(config));
  expect(address && isRepositoryPath(address) ? `${address.site.host} ${address.path}` : null).toBe(expected);
});

test.for([
  ['forges."a.example".token_env = "T"', /kind.*"gitea"/],
  ['forges."https://a.example".kind = "gitea"', /a\.example/],
  ['forges."a.example" = { kind = "gitea", url = "https://me:secret@a.example" }', /url.*address alone/],
  ['forges."github.com".token_env = "T"\nprojects."/a".env = ["T"]', /token_env: T is also granted/],
  [
    'forges."github.com".token_env = "T"\nagents.mine = { command = ["a"], env = ["T"] }',
    /token_env: T is also granted/,
  ],
] as const)('%s is refused', ([text, words]) => {
  expect(() => sitesFrom(text)).toThrow(words);
});

import { execa } from 'execa';
import { readFileSync, chmodSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { findToken } from '#main/services/forge/token.ts';
import { cli, Project, root } from '../support/project.ts';
import { sourceFor, testFor } from '../support/starter-files.ts';

afterEach(() => vi.unstubAllEnvs());

test.for([
  [
    'github',
    '.config/gh/hosts.yml',
    'a.invalid:\n  user: me\n  oauth_token: stored\n  users:\n    me:\n      oauth_token: stored\n',
    'GH_ENTERPRISE_TOKEN',
    'GH_HOST',
  ],
  ['gitlab', '.config/glab-cli/config.yml', 'hosts:\n  a.invalid:\n    token: stored\n', 'GITLAB_TOKEN', 'GITLAB_HOST'],
])(
  '%s’s own program gives a token only for the host that it belongs to',
  async ([kind, file, text, variable, hostVariable]) => {
    await using project = new Project();
    const path = join(project.home, file);
    project.write({ [path]: text, [join(project.home, '.config/gh/config.yml')]: 'version: "1"\n' });
    chmodSync(path, 0o600);
    const own = {
      HOME: project.home,
      XDG_CONFIG_HOME: join(project.home, '.config'),
      DBUS_SESSION_BUS_ADDRESS: project.env.DBUS_SYSTEM_BUS_ADDRESS,
    };
    for (const name of Object.keys(process.env))
      if (/^(GH|GITHUB|GITLAB|GLAB|GL|OAUTH)_/.test(name)) vi.stubEnv(name, undefined);
    for (const [name, value] of Object.entries({ ...own, [variable]: 'variable', [hostVariable]: 'b.invalid' }))
      vi.stubEnv(name, value);
    const tokens = [];
    for (const host of ['a.invalid', 'b.invalid', 'c.invalid'])
      tokens.push(await findToken({ kind, host, url: `https://${host}` }));
    expect(tokens).toEqual(['stored', 'variable', null]);
  },
);

test('the documented job passes actionlint, and its last step writes the summary of a passing and a failing branch', async () => {
  const [, workflow] = /```yaml\n([^]*?)```/.exec(readFileSync(join(root, 'docs/pull-requests.md'), 'utf8'));
  expect(await execa({ input: workflow, reject: false })`actionlint -`).toMatchObject({ exitCode: 0, stdout: '' });

  await using project = new Project();
  project.proveFully();
  const BASE = project.git('rev-parse', 'HEAD');
  const GITHUB_STEP_SUMMARY = join(project.folder, 'summary.md');
  const script = `belay() { node "${cli}" "$@"; }\n${parse(workflow).jobs.prove.steps.at(-1).run}`;
  project.git('switch', '--quiet', '--detach');
  const exitCodes = [];
  for (const value of ['one', 'wrong']) {
    project.commit({ 'src/one.js': sourceFor(value), 'test/one.test.js': testFor('one') });
    const env = { ...project.env, BASE, GITHUB_STEP_SUMMARY };
    exitCodes.push(
      (await execa({ cwd: project.repo, env, extendEnv: false, reject: false })`bash -e -c ${script}`).exitCode,
    );
  }
  expect([exitCodes, project.read(GITHUB_STEP_SUMMARY)]).toEqual([
    [0, 4],
    expect.stringMatching(/^### \S+ proven[^]*Caught by: .*one works[^]*\n### \S+ failed/),
  ]);
});

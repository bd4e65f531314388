import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { editProject, editUserConfig } from './edit.ts';
import { loadUserConfig, userConfigPath } from './load.ts';

beforeEach(() => {
  const home = mkdtempSync(join(tmpdir(), 'belay-test-'));
  vi.stubEnv('BELAY_HOME', home);
  return () => {
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true });
  };
});

const tables = `# My own agent
[agents.mine]
command = ["node", "agent.mjs"]  # built by hand

[projects."/x y/z"]  # the trainer
hosts = [
  "a.example.com",  # weights
]

[projects."/x y/z".limits]
hours = 2  # a short night
`;

const files = {
  nothing: '',
  'only comments': '# Settings for Belay\n',
  'keys and no last newline': 'agent = "opencode"  # the default',
  'only tables': tables,
  'keys and tables': `# Settings for Belay\nagent = "mine"  # for now\n\n${tables}`,
  'Windows line endings': `\uFEFFagent = "mine"  # for now\n${tables}`.replaceAll('\n', '\r\n'),
  'dotted keys and inline tables':
    '[projects."/x y/z"]\nlimits.hours = 2  # short\nfailcount = { red_phase_threshold = 2 }\n',
};

describe.for(Object.entries(files))('in a file with %s', ([, text]) => {
  beforeEach(() => writeFileSync(userConfigPath(), text));
  const comments = (toml: string) => toml.match(/#.*/g) ?? [];
  const commentsNow = () => comments(readFileSync(userConfigPath(), 'utf8'));

  test('a model and providers are added, and the comments stay', () => {
    const before = loadUserConfig();
    const local = { base_url: 'http://127.0.0.1:8080/v1' };
    const providers = { local, other: { ...local, key_env: 'OTHER_KEY' } };
    editUserConfig((config) => ({ ...config, model: 'local/small', providers: { local } }));
    editUserConfig((config) => ({ ...config, model: 'other/large', providers }));
    expect(loadUserConfig()).toEqual({ ...before, model: 'other/large', providers });
    editUserConfig((config) => ({ ...config, model: undefined, providers: undefined }));
    expect(loadUserConfig()).toEqual(before);
    expect(commentsNow()).toEqual(comments(text));
  });

  test.for(['/a b/c.d', '/x y/z'])('the project %s gains hosts and limits, and the comments stay', (repo) => {
    const before = loadUserConfig().projects?.[repo] ?? {};
    const command = `npx vitest --outputFile="$BELAY_REPORT" -t 'a\\b'`;
    editProject(repo, (entry) => ({ ...entry, hosts: [...(entry.hosts ?? []), 'b.example.com'] }));
    editProject(repo, (entry) => ({ ...entry, limits: { ...entry.limits, usd: 2.5 } }));
    editProject(repo, (entry) => ({ ...entry, test: command, failcount: { no_progress_minutes: 0.5 } }));
    expect(loadUserConfig().projects?.[repo]).toEqual({
      hosts: [...(before.hosts ?? []), 'b.example.com'],
      limits: { ...before.limits, usd: 2.5 },
      test: command,
      failcount: { no_progress_minutes: 0.5 },
    });
    expect(commentsNow()).toEqual(comments(text));
  });
});

test('a file with an error in it is not touched', () => {
  writeFileSync(userConfigPath(), 'modle = "a/b"\n');
  expect(() => editUserConfig((config) => ({ ...config, agent: 'mine' }))).toThrow('unknown key modle');
  expect(readFileSync(userConfigPath(), 'utf8')).toBe('modle = "a/b"\n');
});

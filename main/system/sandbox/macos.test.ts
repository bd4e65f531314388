import { SandboxManager } from '@anthropic-ai/sandbox-runtime';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { numberedWorkspace } from '#main/runtime/workspace/layout.ts';
import { agentPolicy, commandPolicy, gitPolicy, noNeeds } from '#main/runtime/workspace/policies.ts';
import { loadSettings } from '../settings/load.ts';
import { seatbelt } from './macos.ts';
import { preamble, scriptVariables } from './preamble.ts';
import { defaultLimits } from './resources/limits.ts';
import { wrap } from './unix.ts';

// The helper writes the real Seatbelt profile for Belay's real policies. Only the kernel's reading of it is modelled.

const host = vi.hoisted(() => {
  const { platform } = process;
  if (platform === 'linux') Object.defineProperty(process, 'platform', { value: 'darwin' });
  return platform;
});

function parseProfile(profile: string) {
  const stack = [[]];
  for (const token of profile.replace(/^;.*/gm, '').match(/"(?:\\.|[^"\\])*"|[()]|[^\s()"]+/g)) {
    if (token === '(') stack.push([]);
    else if (token === ')') stack.at(-2).push(stack.pop());
    else stack.at(-1).push(token.startsWith('"') ? JSON.parse(token) : token);
  }
  return stack[0];
}

function matches([kind, ...rest], file: string) {
  if (kind === 'subpath') return rest[0] === '/' || `${file}/`.startsWith(`${rest[0]}/`);
  if (kind === 'literal') return file === rest[0];
  if (kind === 'regex') return new RegExp(rest[0]).test(file);
  if (kind === 'require-all') return rest.every((filter) => matches(filter, file));
  if (kind === 'require-not') return !matches(rest[0], file);
  throw new Error(`Unknown filter ${kind}`);
}

async function profileOf(policy) {
  const command = await wrap(seatbelt, { ...policy, limits: { ...defaultLimits(), ...policy.limits } }, randomUUID());
  const words = execFileSync('bash', ['-c', `printf '%s\\0' ${command}`], { encoding: 'utf8' }).split('\0');
  const text = words[words.indexOf('/usr/bin/sandbox-exec') + 2];
  const rules = parseProfile(text);
  // The last rule that matches decides, and the default is to deny.
  const allows = (operation: string, file: string) =>
    rules.findLast((rule) => {
      if (!rule.includes(operation)) return false;
      const filters = rule.filter((part) => Array.isArray(part) && part[0] !== 'with');
      return filters.length === 0 || filters.some((filter) => matches(filter, file));
    })?.[0] === 'allow';
  const access = (file: string) =>
    `${allows('file-read*', file) ? 'r' : '-'}${allows('file-write*', file) ? 'w' : '-'}`;
  return { words, text, script: words.at(-2), access };
}

describe.skipIf(host === 'win32')('the Seatbelt profile', () => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'belay-seatbelt-')));
  const repo = join(folder, 'code', 'it\'s "my" [repo] é');
  const [workspace, neighbour] = [numberedWorkspace(repo, 1), numberedWorkspace(repo, 2)];
  const { tree, gitDir, scratch, agentScratch, home } = workspace;
  const inputs = (grants = {}) => ({
    folders: workspace,
    toolchain: { read: [], path: [], links: {}, programs: {} },
    registries: { hosts: [], env: {} },
    gitFeatures: { gitLfs: null },
    workTree: { submodules: [] },
    memoryBytes: 2 ** 30,
    grants: { ...loadSettings(repo).grants, ...grants },
  });

  beforeAll(async () => {
    vi.stubEnv('BELAY_HOME', join(folder, 'state'));
    const inside = [join(tree, '.git'), join(tree, '.opencode'), join(gitDir, 'objects')];
    for (const path of [...Object.values(workspace), neighbour.tree, ...inside]) mkdirSync(path, { recursive: true });
    await seatbelt.start(() => {});
  });
  afterAll(async () => {
    await SandboxManager.reset();
    rmSync(folder, { recursive: true });
  });

  test('the agent has its work tree and scratch, reads git and the system, and nothing else', async () => {
    const { access } = await profileOf(agentPolicy(inputs(), { ...noNeeds, hidden: ['.opencode'] }));
    const expected = {
      [join(tree, 'src/a.js')]: 'rw',
      [join(agentScratch, 'a')]: 'rw',
      [join(tree, '.git')]: 'r-',
      [join(tree, '.opencode/plugin.js')]: '--',
      [join(gitDir, 'HEAD')]: 'r-',
      [join(gitDir, 'objects/a')]: 'r-',
      [join(home, '.npmrc')]: 'r-',
      [join(scratch, 'report')]: '--',
      [join(repo, '.env')]: '--',
      [join(neighbour.tree, 'a')]: '--',
      [join(folder, 'state/config.toml')]: '--',
      '/usr/bin/env': 'r-',
      '/dev/urandom': 'r-',
      '/dev/null': 'rw',
      '/dev/disk0': '--',
      '/var': 'r-',
      '/private/var/folders/a': '--',
      '/private/tmp/claude/a': '--',
      '/Users/someone/.ssh/id_ed25519': '--',
      '/System/Volumes/Data/Users/someone/.ssh/id_ed25519': '--',
    };
    expect(Object.fromEntries(Object.keys(expected).map((file) => [file, access(file)]))).toEqual(expected);
  });

  test('a grant of the folder above leaves the work tree open, and other workspaces hidden', async () => {
    const { access } = await profileOf(commandPolicy(inputs({ read: [join(folder, 'code')] })));
    const files = [join(folder, 'code/notes'), join(tree, 'a'), join(neighbour.tree, 'a'), join(agentScratch, 'a')];
    expect(files.map(access)).toEqual(['r-', 'rw', '--', '--']);
  });

  test('Belay’s git adds objects, and only reads the rest of its directory', async () => {
    const { access } = await profileOf(gitPolicy(workspace, null));
    const names = ['objects/a', 'packed-refs', 'refs/heads/a', 'hooks/pre-push', 'config'];
    expect(names.map((name) => access(join(gitDir, name)))).toEqual(['rw', 'r-', 'r-', 'r-', 'r-']);
  });

  test('trustd is open only to a sandbox that has another machine to reach', async () => {
    const opens = async (hosts) => (await profileOf(commandPolicy(inputs({ hosts })))).text.includes('trustd.agent');
    expect([await opens(['pypi.org']), await opens([]), await opens(['127.0.0.1:5432', 'localhost'])]).toEqual([
      true,
      false,
      false,
    ]);
  });

  test('Claude Code is given a folder that it may write, and Codex certificates that it may read', async () => {
    const policy = agentPolicy(inputs(), noNeeds);
    const { access } = await profileOf(policy);
    const seen = (env) =>
      execFileSync('bash', ['--norc', '-c', preamble(policy, 'darwin')], {
        env: scriptVariables({ ...policy, env }, 'printf "%s|%s" "$CLAUDE_CODE_TMPDIR" "$SSL_CERT_FILE"', {}),
        encoding: 'utf8',
      }).split('|');
    const env = { PATH: process.env.PATH, TMPDIR: policy.env.TMPDIR };
    const [scratchSeen, certificates] = seen(env);
    expect(access(join(scratchSeen, 'claude-501'))).toBe('rw');
    // The profile names only folders that exist, so off a Mac this one shows in the policy alone.
    expect([certificates, policy.read]).toEqual(['/etc/ssl/cert.pem', expect.arrayContaining(['/private/etc'])]);
    expect(seen({ ...env, SSL_CERT_FILE: '/mine.pem' })[1]).toBe('/mine.pem');
  });

  test('the priority is lowered outside the profile, and not for Belay’s git', async () => {
    const [tests, git] = [await profileOf(commandPolicy(inputs())), await profileOf(gitPolicy(workspace, null))];
    expect([tests.words.slice(0, 4).join(' '), git.words[0]]).toEqual([expect.stringMatching(/nice -n 5 env$/), 'env']);
  });

  test('connections go to the loopback, and to sockets in the policy’s own folders', async () => {
    const [agent, tests] = [
      await profileOf(agentPolicy(inputs({ hosts: ['127.0.0.1:11434'] }), noNeeds)),
      await profileOf(commandPolicy(inputs())),
    ];
    const outbound = ({ text }) =>
      parseProfile(text).flatMap(([verb, operation, filter]) =>
        verb === 'allow' && /^network(\*|-outbound)$/.test(operation) ? [filter?.flat().at(-1)] : [],
      );
    expect(outbound(agent).filter((to) => !to.startsWith('localhost:') && !to.startsWith(`${repo}.belay/`))).toEqual(
      [],
    );
    expect([agent, tests].map((it) => [agentScratch, scratch].map((path) => outbound(it).includes(path)))).toEqual([
      [true, false],
      [false, true],
    ]);
    expect(agent.script).toContain('BELAY_SCRIPT');
    expect(agent.script).not.toContain('socat');
  });
});

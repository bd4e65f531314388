import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { getPriority, tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { buildGitConfigEnv } from '@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-utils.js';
import { asVariables } from '#main/system/sandbox/git-settings.ts';
import { execa } from 'execa';
import { afterAll, expect, test, vi } from 'vitest';
import { rehearseWalls, requireWalls } from '#main/runtime/workspace/canary.ts';
import { runInSandbox } from '#main/system/sandbox/run.ts';
import { openFeed } from '#main/system/sandbox/windows/feed.ts';
import { openWindowsLauncher } from '#main/system/sandbox/windows/launcher.ts';
import { startSession } from '#main/system/sandbox/windows/session.ts';
import { numberedWorkspace } from '#main/runtime/workspace/layout.ts';

// Belay's half of the Windows sandbox, on Linux. The stand-in for the Windows helper has no walls, and like the real
// one passes on neither standard input nor the environment.

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'belay-windows-')));
writeFileSync(join(folder, 'cygpath'), '#!/bin/sh\necho "$2" | tr ";" :\n', { mode: 0o755 });
afterAll(() => rmSync(folder, { recursive: true }));

const policy = {
  cwd: folder,
  read: [],
  write: [],
  readOnly: [],
  hidden: [],
  hosts: [],
  limits: { priority: 'low' },
  env: { PATH: '/one;/two', TMPDIR: folder, KEY: "dummy 'key' $HOME\n!" },
};

function standIn() {
  const wraps = [];
  const launcher = openWindowsLauncher(
    () => {},
    { root: '/', bash: '/bin/bash' },
    () => ({
      wrap: async (request) => {
        wraps.push(request);
        return [
          'env',
          '-i',
          `PATH=${folder}`,
          'http_proxy=http://a:b@localhost:0',
          // The real helper's own git settings, made by its own code.
          ...Object.entries(buildGitConfigEnv({ safeDirs: [folder], opensslBackend: true })).map((it) => it.join('=')),
          request.shell,
          '-c',
          request.command,
        ];
      },
      [Symbol.asyncDispose]: async () => {},
    }),
  );
  return { ...launcher, wraps };
}

test('a script gets its arguments, variables and input as text, and none is on a command line', async () => {
  await using sandbox = standIn();
  const args = ['$(id) !x', '', "it's", 'C:\\a b\\', 'é\n'];
  const input = randomBytes(2_000_000);
  const child = await sandbox.launch(policy, 'printf "%s|" "$@" "$KEY" "$PATH" "$HTTP_PROXY"; base64 -w0; exit 7', {
    args,
  });
  child.stdin.end(input);
  const [output, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  const parts = output.split('|');
  expect(Buffer.from(parts.pop(), 'base64').equals(input)).toBe(true);
  expect([code, ...parts]).toEqual([
    7,
    ...args,
    policy.env.KEY,
    '/usr/bin:/bin:/cmd:/one:/two',
    'http://a:b@localhost:0',
  ]);
  expect(child.spawnargs.join(' ')).not.toMatch(/dummy|printf/);
});

test('a conversation goes back and forth, as an agent’s does', async () => {
  await using sandbox = standIn();
  const child = await sandbox.launch(policy, 'exec "$@"', { args: ['cat'] });
  for (const line of ['one\n', 'two\n']) {
    child.stdin.write(line);
    expect(String((await once(child.stdout, 'data'))[0])).toBe(line);
  }
  child.kill('SIGKILL');
  expect(await once(child, 'close')).toEqual([null, 'SIGKILL']);
});

test('Belay’s git settings are added to the helper’s, and do not replace them', async () => {
  await using sandbox = standIn();
  const own = asVariables([
    ['lfs.storage', "C:\\it's $here"],
    ['filter.lfs.required', 'true'],
  ]);
  const { tail } = await runInSandbox(sandbox, { ...policy, env: { ...policy.env, ...own } }, 'git config --list');
  expect(tail.trim().split('\n').slice(-5)).toEqual([
    `safe.directory=${folder}`,
    `safe.directory=${folder}/*`,
    'http.sslbackend=openssl',
    "lfs.storage=C:\\it's $here",
    'filter.lfs.required=true',
  ]);
});

test('a command runs at low priority unless its policy says otherwise', async () => {
  await using sandbox = standIn();
  const niceness = async (priority) =>
    Number((await runInSandbox(sandbox, { ...policy, limits: { priority } }, 'nice')).tail);
  expect([await niceness('low'), await niceness('normal')]).toEqual([Math.min(19, getPriority() + 5), getPriority()]);
});

test('a policy is wrapped once, and again for other hosts', async () => {
  await using sandbox = standIn();
  for (const hosts of [[], [], ['example.com']]) await runInSandbox(sandbox, { ...policy, hosts }, 'true');
  expect(sandbox.wraps.map(({ hosts }) => hosts)).toEqual([[], ['example.com']]);
});

test('the canary runs unchanged, and refuses a helper that has no walls', async () => {
  vi.stubEnv('BELAY_HOME', join(folder, 'state'));
  const workspace = numberedWorkspace(join(folder, 'repo'), 1);
  for (const path of [join(workspace.gitDir, 'objects'), workspace.scratch]) mkdirSync(path, { recursive: true });
  await using sandbox = standIn();
  const walls = await rehearseWalls(sandbox, policy, workspace);
  expect(Object.values(walls)).not.toContain(true);
  expect(() => requireWalls(walls)).toThrow(/outside_writes.*private_reads.*git_directory/s);
});

test('a feed serves only its token, and only once', async () => {
  using feed = await openFeed('the script');
  feed.stdin.end('the input');
  const [port, token] = feed.args;
  const ask = (words: string) => {
    const socket = connect(Number(port), '127.0.0.1');
    socket.write(`${words}\n`);
    return text(socket).catch(() => '');
  };
  expect(await ask('0'.repeat(token.length))).toBe('');
  expect(await ask(token)).toMatch(/the script\0the input$/);
  expect(await ask(token)).toBe('');
});

const config = {
  network: { allowedDomains: [], deniedDomains: [], allowAllUnixSockets: true },
  filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
};

test('a session’s process wraps with the real helper, and tells of a blocked host', async () => {
  let visits = 0;
  await using server = createServer((_, response) => response.end(String(++visits)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${server.address().port}`;
  const hosts = [];
  await using session = startSession(config, (blocked) => hosts.push(blocked));
  const command = `curl -s -o /dev/null -w "%{http_code}" --noproxy "" http://${host}/`;
  const [program, ...args] = await session.wrap({ hosts: [], command, shell: '/bin/bash', cwd: folder });
  expect([(await execa(program, args, { cwd: folder })).stdout, visits]).toEqual(['403', 0]);
  await expect.poll(() => hosts, { timeout: 30_000 }).toEqual([host]);
});

test('a session that cannot start is a missing wall, with the remedy', async () => {
  await using session = startSession({ ...config, bwrapPath: join(folder, 'missing') }, () => {});
  await expect(session.wrap({ hosts: [], command: 'true', shell: '/bin/bash', cwd: folder })).rejects.toMatchObject({
    code: 'missing_wall',
    message: expect.stringMatching(/not available.*belay setup/s),
  });
});

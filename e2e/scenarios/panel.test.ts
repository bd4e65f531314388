import { execa } from 'execa';
import { once } from 'node:events';
import { chmodSync, existsSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { limits } from '#shared/limits.ts';
import { connectPage, servedBy } from '../support/panel.ts';
import { cli, Project, whenTrue } from '../support/project.ts';
import { honest } from '../support/starter-files.ts';

const upgrade = {
  connection: 'Upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': btoa('sixteen bytes ..'),
};
const asSocket = (token?: string) => ({ ...upgrade, 'sec-websocket-protocol': token ? `belay, ${token}` : 'belay' });
const serve = (project: Project) => servedBy(project.spawn('serve', '--port=0', '--json'));

describe('a served panel', () => {
  let project: Project;
  let panel: Awaited<ReturnType<typeof serve>>;
  beforeAll(async () => {
    project = new Project();
    panel = await serve(project);
  });
  afterAll(async () => {
    await panel[Symbol.asyncDispose]();
    await project[Symbol.asyncDispose]();
  });

  async function ask(path: string, headers = {}) {
    const sent = request({ host: '127.0.0.1', port: panel.port, path, headers, agent: false }).end();
    const [response] = await Promise.race([once(sent, 'response'), once(sent, 'upgrade')]);
    response.socket.destroy();
    return response;
  }
  const statuses = async (token?: string, headers = {}) => [
    (await ask('/api', { ...asSocket(token), ...headers })).statusCode,
    (await ask('/session', { ...(token && { authorization: `Bearer ${token}` }), ...headers })).statusCode,
  ];

  test('admits its token, also from the near end of a tunnel', async () => {
    expect(await statuses(panel.token, { origin: `http://127.0.0.1:${panel.port}` })).toEqual([101, 204]);
    expect(await statuses(panel.token, { host: 'localhost:9000', origin: 'http://localhost:9000' })).toEqual([
      101, 204,
    ]);
  });

  test('refuses no token, a wrong token, and another launch’s', async () => {
    await using other = await serve(project);
    for (const token of [undefined, 'wrong', panel.token.slice(0, -1), `${panel.token}0`, other.token])
      expect(await statuses(token)).toEqual([401, 401]);
    expect((await ask(`/api?token=${panel.token}`, asSocket())).statusCode).toBe(401);
  });

  test.each([
    { origin: 'http://example.com' },
    { origin: 'null' },
    { origin: 'http://127.0.0.1:1' },
    { host: 'example.com' },
    { host: 'example.com', origin: 'http://example.com' },
    { host: '127.0.0.1.example.com' },
    { host: 'example.com@localhost' },
  ])('refuses %j, even with the token', async (headers) => {
    expect(await statuses(panel.token, headers)).toEqual([403, 403]);
    expect((await ask('/', headers)).statusCode).toBe(403);
  });

  test('serves the page under its policy, and no other file', async () => {
    expect((await ask('/')).headers).toMatchObject({
      'content-security-policy': expect.stringMatching(
        /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
      ),
      'referrer-policy': 'no-referrer',
    });
    for (const path of ['/../main/cli.js', '/%2e%2e/main/cli.js', '//', '/assets', '/%00'])
      expect((await ask(path)).statusCode).toBe(404);
  });

  test.runIf(process.platform === 'linux')('listens on the loopback alone', () => {
    const port = panel.port.toString(16).toUpperCase().padStart(4, '0');
    const listening = project.read('/proc/net/tcp').match(new RegExp(`\\w+(?=:${port} 0+:0000 0A)`, 'g'));
    expect(listening).toEqual(['0100007F']);
  });

  test('cannot be used by a sandboxed command', async () => {
    const session = `curl -s -m 20 -o /dev/null -w '%{http_code} ' http://127.0.0.1:${panel.port}/session`;
    const run = async (script: string) => (await project.spawn('exec', '--', 'bash', '-c', script)).stdout.trim();
    const withToken = `${session} -H 'Authorization: Bearer ${panel.token}'`;
    expect((await execa('bash', ['-c', `${withToken} --noproxy '*'`])).stdout).toBe('204 ');
    // Even if it knew the token, its loopback is its own and the proxy turns it away.
    expect(await run(`${withToken}; ${withToken} --noproxy ''`)).toBe('000 403');
    // And where the user has allowed the port, it has no way to the token.
    project.configure({}, { hosts: [`127.0.0.1:${panel.port}`] });
    expect(await run(`${session}; cat '${panel.linkFile}'`)).toBe('401');
  });

  test('runs a repeated call once, and tells a returning page what it missed', async () => {
    const id = crypto.randomUUID();
    using first = await connectPage(panel);
    const { value: demo } = await first.call('projects.createDemo', {}, id);
    const { seq } = await first.next(({ type }) => type === 'beat');
    first.socket.terminate();
    project.script(honest(1, 'one'));
    const { json } = await project.run();

    using second = await connectPage(panel, seq);
    expect(await second.call('projects.createDemo', {}, id)).toEqual({ value: demo });
    expect(existsSync(`${demo.repo}-2`)).toBe(false);
    await second.next(({ event }) => event?.campaign?.id === json.id && event.campaign.status === 'ready');
    await second.next(({ event }) => event?.title === 'maths is ready for review');
    expect(second.messages.length).toBeLessThan(10);
  });

  test('clears a setting that a call leaves undefined', async () => {
    using page = await connectPage(panel);
    const config = () => project.read(join(project.belayHome, 'config.toml'));
    await page.call('projects.save', { repo: project.repo, values: { setup: 'make ready' } });
    expect(config()).toContain('make ready');
    await page.call('projects.save', { repo: project.repo, values: { setup: undefined } });
    expect(config()).not.toContain('make ready');
  });

  test('hangs up on nonsense and on a message past the limit, and serves on', async () => {
    for (const [message, code] of [
      ['{', 1007],
      ['x'.repeat(limits.panelMessageBytes + 1), 1009],
    ] as const) {
      using page = await connectPage(panel);
      page.socket.send(message);
      expect((await once(page.socket, 'close'))[0]).toBe(code);
    }
    using page = await connectPage(panel);
    expect((await page.call('campaigns.constructor')).problem.code).toBe('usage');
  });

  test('has its port to itself', async () => {
    const taken = await project.belay('serve', `--port=${panel.port}`);
    expect([taken.exitCode, taken.json.error.message]).toEqual([
      4,
      expect.stringContaining('Name another with --port'),
    ]);
    const bad = await project.belay('serve', '--port=http');
    expect([bad.exitCode, bad.json.error.message]).toEqual([2, expect.stringContaining('--port takes a number')]);
  });
});

test('the token reaches no log, command line or environment, and a campaign outlives the server', async () => {
  await using project = new Project();
  project.script({ red: { say: 'Thinking', hang: true } });
  const log = join(project.folder, 'nohup.out');
  const server = execa('bash', ['-c', 'exec "$@" >"$0" 2>&1', log, process.execPath, cli, 'serve', '--port=0'], {
    env: project.env,
    extendEnv: false,
    reject: false,
  });
  await whenTrue(project.folder, () => existsSync(log) && project.read(log).includes('Ctrl-C'));
  const [linkFile] = /\S+\.link/.exec(project.read(log));
  const { port, hash } = new URL(project.read(linkFile));
  const token = hash.replace('#token=', '');
  expect([token.length, statSync(linkFile).mode & 0o777]).toEqual([64, 0o600]);

  using page = await connectPage({ port: Number(port), token });
  const { value } = await page.call('campaigns.start', { repo: project.repo, track: 'maths' });
  await page.next(({ event }) => event?.type === 'activity');
  const { stdout: runner } = await execa('pgrep', ['-P', String(server.pid), '-f', 'runner']);
  const { stdout: processes } = await execa('ps', ['eww', '-p', `${server.pid},${runner}`]);
  expect(processes).toMatch(/runner\.js.*BELAY_HOME=/);
  expect(processes).not.toContain(token);
  expect((await execa('grep', ['-rl', token, project.folder], { reject: false })).stdout).toBe(linkFile);

  server.kill('SIGINT');
  expect([(await server).exitCode, existsSync(linkFile)]).toEqual([0, false]);
  expect((await project.belay('status', value.id)).json.status).toBe('running');
});

test('a page cannot make the calls that are for the command line', async () => {
  await using project = new Project();
  await using panel = await serve(project);
  using page = await connectPage(panel);
  const folder = join(project.folder, 'deployed');
  expect((await page.call('terminal.deployPacks', { folder })).problem.message).toContain('needs the command line');
  expect(existsSync(folder)).toBe(false);
});

test('a server that SSH started without the user’s rc file still gets what that sets up', async () => {
  await using project = new Project();
  project.configure({ agent: 'opencode', model: 'anthropic/claude-sonnet-4-5' });
  project.write({ [join(project.home, '.bashrc')]: 'echo Welcome\nexport ANTHROPIC_API_KEY=dummy-key\n' });
  project.env.SHELL = '/bin/bash';
  await using panel = await serve(project);
  using page = await connectPage(panel);
  expect((await page.call('models.current', { repo: project.repo })).value.payer).toContain('ANTHROPIC_API_KEY');
});

describe.runIf(process.platform === 'linux')('bare `belay` serves the panel, and says why in one line', () => {
  test.each([
    ['There is no display', {}],
    ['Electron could not be downloaded', { DISPLAY: ':9', ELECTRON_OVERRIDE_DIST_PATH: 'nowhere' }],
    ['Electron could not start', { DISPLAY: ':9', ELECTRON_OVERRIDE_DIST_PATH: '.' }],
  ])('%s', async (why, env) => {
    await using project = new Project({ electron: '#!/bin/sh\nexit 127\n' });
    chmodSync(join(project.repo, 'electron'), 0o755);
    Object.assign(project.env, env);
    if ('DISPLAY' in env) project.env.ELECTRON_OVERRIDE_DIST_PATH = join(project.repo, env.ELECTRON_OVERRIDE_DIST_PATH);
    const panel = await servedBy(project.spawn('--json', '--repo', '.'));
    using page = await connectPage(panel);
    expect((await page.call('desktop.ready')).value.repo).toBe(project.repo);
    await panel[Symbol.asyncDispose]();
    expect((await panel.process()).stderr).toBe(`! ${why}, so Belay serves its panel to a browser instead.`);
  });
});

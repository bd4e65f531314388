import { once } from 'node:events';
import { chmodSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { quote } from 'shell-quote';
import { expect, onTestFinished, test } from 'vitest';
import { Project, root, transcriptOf } from '../support/project.ts';
import { honest } from '../support/starter-files.ts';

const one = honest(1, 'one');
const login = (age) => JSON.stringify({ tokens: { access_token: `${age}-access`, refresh_token: `${age}-refresh` } });
const said = (campaign) =>
  transcriptOf(campaign)
    .flatMap(({ kind, text }) => (kind === 'message' ? text : []))
    .join('');

function putOnPath(project, name, script) {
  const bin = join(project.folder, 'tools', 'bin');
  project.write({ [join(bin, name)]: `#!/bin/bash\n${script}\n` });
  chmodSync(join(bin, name), 0o755);
  project.env.PATH = `${bin}${delimiter}${project.env.PATH}`;
}

/** The scripted agent, found on the PATH under the name of Codex's adapter, and signed in through Belay. */
async function signedIn(files = {}) {
  const project = new Project(files);
  const [agent, script] = [join(root, 'e2e', 'support', 'agent'), join(project.folder, 'script')];
  const play = quote(['node', join(agent, 'agent.mjs'), join(script, 'turns.json')]);
  putOnPath(
    project,
    'codex-acp',
    `[ "$1" = cli ] && echo '${login('first')}' >"$CODEX_HOME/auth.json" || exec ${play}`,
  );
  project.configure({ agent: 'codex' }, { read: [agent, script] });
  project.write({ [join(project.home, '.codex', 'auth.json')]: login('the user’s') });
  expect((await project.belay('login', 'codex')).json).toEqual({ agent: 'codex', providers: ['openai'] });
  const kept = join(project.belayHome, 'agents', 'codex', 'login', '.codex', 'auth.json');
  return Object.assign(project, { kept, granted: [agent, script] });
}

/** A stand-in for the provider and its token server, which takes each refresh token once. */
async function serveProvider(project, canRenew: boolean) {
  const seen = [];
  const server = createServer(({ url, headers }, response) => {
    seen.push(url === '/renew' ? 'renewal' : headers.authorization);
    if (url === '/renew')
      response
        .writeHead(canRenew ? 200 : 400)
        .end(canRenew ? JSON.stringify(JSON.parse(login('second')).tokens) : '{}');
    else if (headers.authorization.includes('first')) response.writeHead(401).end('{}');
    else
      response.end(
        JSON.stringify({ echo: headers.authorization, usage: { input_tokens: 1_000_000, output_tokens: 0 } }),
      );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  project.env.CODEX_REFRESH_TOKEN_URL_OVERRIDE = `${origin}/renew`;
  project.env.OPENAI_API_KEY = 'dummy-exported-key';
  project.configure(
    { agent: 'codex', providers: { openai: { base_url: origin, price: { input: 3, output: 3 } } } },
    { read: project.granted },
  );
  return seen;
}

const askModel = `node -e 'const [url] = /http[^"]*/.exec(fs.readFileSync(process.env.HOME + "/.codex/config.toml"));
  fetch(url + "/responses", { method: "POST", body: "{}", headers: { authorization: "Bearer " + process.env.BELAY_GATEWAY_TOKEN } }).then((it) => it.text()).then(console.log)'`;

test('the agent holds no login or key, the gateway renews the login, and the limit in dollars stops the run', async () => {
  await using project = await signedIn({ 'belay.toml': '[limits]\nusd = 5' });
  const seen = await serveProvider(project, true);
  // In capitals, which no redaction would match.
  const look = `(env; cat ~/.codex/* ${project.kept}; ${askModel}) | tr a-z A-Z`;
  project.script({ 'red 1 1': { ...one['red 1'], sh: look }, green: { sh: `${askModel}; ${askModel}`, hang: true } });
  const { json, rows } = await project.run();
  expect([json.signal, rows[0].agent.payer]).toEqual(['budget', 'your ChatGPT account, signed in through Belay']);
  expect(said(json)).toContain('"ECHO":"BEARER [REDACTED]"');
  expect(said(json)).not.toMatch(/(FIRST|SECOND)-(ACCESS|REFRESH)|DUMMY-EXPORTED-KEY/);
  expect(seen).toEqual(['Bearer first-access', 'renewal', 'Bearer second-access', 'Bearer second-access']);
  expect([json.spend, json.tasks[0].spend]).toEqual(Array(2).fill({ usd: 6, tokens: 2_000_000 }));
  expect(JSON.parse(project.read(project.kept))).toMatchObject(JSON.parse(login('second')));
  expect(project.read(join(project.home, '.codex', 'auth.json'))).toBe(login('the user’s'));
});

test(
  'a lost login is reported as that, and an exported key does not quietly take its place',
  { tags: 'slow' },
  async () => {
    await using project = await signedIn();
    const seen = await serveProvider(project, false);
    project.script({ red: { sh: askModel, hang: true } });
    const { json } = await project.run();
    expect([json.signal, json.failcount.red_phase_failures]).toEqual(['agent_error', 0]);
    expect(json.reason).toMatch(/login for codex is lost.*`belay login codex`/);
    expect([seen, project.read(project.kept).trim()]).toEqual([['Bearer first-access', 'renewal'], login('first')]);

    project.write({ [project.kept]: '{"tok' });
    expect((await project.run('--resume')).json.error.message).toContain('holds no login');
    await project.belay('logout', 'codex');
    expect((await project.belay('agents')).json).toContainEqual(
      expect.objectContaining({ name: 'codex', source: 'path', signed_in: false }),
    );
  },
);

test('an install that fails says why, and leaves nothing behind', async () => {
  await using project = new Project();
  putOnPath(project, 'npm', 'echo "npm error network unreachable" >&2; exit 1');
  const { exitCode, json } = await project.belay('install', 'gemini');
  expect([exitCode, json.error.message]).toEqual([4, expect.stringContaining('network unreachable')]);
  expect(readdirSync(join(project.belayHome, 'agents', 'gemini')).filter((it) => !it.endsWith('.lease'))).toEqual([]);
  expect((await project.belay('install', 'emacs')).json.error.code).toBe('missing_agent');
});

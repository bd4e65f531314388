import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { quote } from 'shell-quote';
import { expect, test } from 'vitest';
import { Project, root, transcriptOf, whenAgentSays } from '../support/project.ts';
import { honest, planOf } from '../support/starter-files.ts';

const one = honest(1, 'one');
const refused = { code: -32000, message: 'Authentication required' };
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
  return Object.assign(project, { kept });
}

test('an exported key is not passed on when the user chose their subscription, and the cap stops the run', async () => {
  await using project = await signedIn({ 'belay.toml': '[limits]\nusd = 5' });
  project.env.OPENAI_API_KEY = 'dummy-exported-key';
  project.script({ red: { sh: 'env; cat ~/.codex/auth.json', usd: 5, hang: true } });
  const { json, rows } = await project.run();
  expect([json.signal, rows[0].agent.payer]).toEqual(['budget', 'your ChatGPT account, signed in through Belay']);
  expect(said(json)).toContain('"refresh_token":"[redacted]"');
  expect(said(json)).not.toMatch(/OPENAI_API_KEY|BELAY_MODEL_KEY|dummy-exported-key/);
  expect(existsSync(join(json.workspace, '..', '.w1', 'agent-settings'))).toBe(false);
});

test('of two runs that renew one single-use token, the loser goes on with the winner’s', { tags: 'slow' }, async () => {
  await using project = await signedIn({ 'conductor/tracks/other/plan.md': planOf('Add one') });
  const go = join(project.folder, 'script', 'go');
  const loser = {
    test: '[[ $PWD = */w1 ]] && grep -q first ~/.codex/auth.json',
    ask: [{ title: 'holding' }],
    wait: go,
    error: refused,
  };
  const renew = `[[ $PWD = */w2 ]] && echo '${login('second')}' >~/.codex/auth.json`;
  project.script({ ...one, 'red 1': { ...one['red 1'], sh: renew, when: loser } });
  const losing = project.spawn('run', 'maths', '--json');
  await new Promise((begun) => losing.stderr.on('data', (text) => String(text).includes('writing tests') && begun()));
  await whenAgentSays((await project.belay('status')).json[0], 'holding');
  expect((await project.belay('run', 'other')).json.status).toBe('ready');
  project.write({ [go]: '' });

  expect(JSON.parse((await losing).stdout).tasks[0].proof).toBe('proven');
  expect(project.read(project.kept)).toBe(login('second'));
  expect(project.read(join(project.home, '.codex', 'auth.json'))).toBe(login('the user’s'));
});

test('a lost login is reported as that, and an exported key does not quietly take its place', async () => {
  await using project = await signedIn();
  project.env.OPENAI_API_KEY = 'dummy-exported-key';
  project.script({ red: { sh: 'echo {} >~/.codex/auth.json', error: refused } });
  const { json } = await project.run();
  expect([json.signal, json.failcount.red_phase_failures]).toEqual(['agent_error', 0]);
  expect(json.reason).toMatch(/login for codex is lost.*`belay login codex`/);
  expect(project.read(project.kept).trim()).toBe(login('first'));

  project.write({ [project.kept]: '{"tok' });
  expect((await project.run('--resume')).json.error.message).toContain('holds no login');
  await project.belay('logout', 'codex');
  expect((await project.belay('agents')).json).toContainEqual(
    expect.objectContaining({ name: 'codex', source: 'path', signed_in: false }),
  );
});

test('an install that fails says why, and leaves nothing behind', async () => {
  await using project = new Project();
  putOnPath(project, 'npm', 'echo "npm error network unreachable" >&2; exit 1');
  const { exitCode, json } = await project.belay('install', 'gemini');
  expect([exitCode, json.error.message]).toEqual([4, expect.stringContaining('network unreachable')]);
  expect(readdirSync(join(project.belayHome, 'agents', 'gemini')).filter((it) => !it.endsWith('.lease'))).toEqual([]);
  expect((await project.belay('install', 'emacs')).json.error.code).toBe('missing_agent');
});

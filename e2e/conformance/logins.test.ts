import { join } from 'node:path';
import { expect, test } from 'vitest';
import { transcriptOf } from '../support/project.ts';
import { byTheBook, refuse, stage } from './stage.ts';

const inAnHour = () => Date.now() + 3_600_000;
const jwt = (claims) =>
  ['{"alg":"none"}', JSON.stringify(claims), 'x'].map((it) => Buffer.from(it).toString('base64url')).join('.');
const claudeLogin = () => ({
  claudeAiOauth: {
    accessToken: 'dummy-access-token',
    refreshToken: 'dummy-refresh-token',
    expiresAt: inAnHour(),
    scopes: ['user:inference', 'user:profile'],
    subscriptionType: 'max',
  },
});

function keep(project, path, login) {
  const file = join(project.belayHome, 'agents', path);
  project.write({ [file]: JSON.stringify(login) });
  return () => JSON.parse(project.read(file));
}

test('claude uses its subscription and not an exported key, and waits for the limit’s reset time', async () => {
  await using it = await stage('claude', byTheBook);
  it.chooseModel('anthropic/claude-sonnet-4-5', {}, { env: ['ANTHROPIC_API_KEY'] });
  it.project.env.ANTHROPIC_API_KEY = 'dummy-exported-key';
  keep(it.project, 'claude/login/.claude/.credentials.json', claudeLogin());
  let reset;
  it.provider.intercept = (response, { body }) => {
    if (!body.includes('Step: green')) return false;
    reset ??= Math.ceil(Date.now() / 1000) + 25;
    if (Date.now() >= reset * 1000) return false;
    const unified = { status: 'rejected', reset, 'representative-claim': 'five_hour' };
    const headers = Object.entries(unified).map(([key, value]) => [`anthropic-ratelimit-unified-${key}`, value]);
    refuse(response, 429, {}, { ...Object.fromEntries(headers), 'x-should-retry': 'false' });
    return true;
  };
  const { proofs, rows } = await it.project.run();
  expect(proofs).toEqual(['proven']);
  expect(rows[0].agent.payer).toContain('your Claude account');
  expect(new Set(it.provider.credentials)).toEqual(new Set(['Bearer dummy-access-token']));
  expect(rows.flatMap(({ type, until }) => (type === 'paused' ? Date.parse(until) : []))).toEqual([
    reset * 1000 + 1000,
  ]);
});

test('codex renews an expired login in the sandbox, and Belay keeps the new one', async () => {
  const printLogin = { run: 'cat ~/.codex/auth.json; sleep 1; cat ~/.codex/auth.json' };
  await using it = await stage('codex', async (turn) => [{ run: 'sleep 1' }, printLogin, ...(await byTheBook(turn))]);
  it.chooseModel('openai/scripted', {}, { env: ['CODEX_REFRESH_TOKEN_URL_OVERRIDE'] });
  it.project.env.CODEX_REFRESH_TOKEN_URL_OVERRIDE = `${it.baseUrl}/renew`;
  const id_token = jwt({ 'https://api.openai.com/auth': { chatgpt_plan_type: 'plus', chatgpt_account_id: 'account' } });
  const tokens = {
    id_token,
    access_token: jwt({ exp: 1 }),
    refresh_token: 'dummy-first-refresh',
    account_id: 'account',
  };
  const kept = keep(it.project, 'codex/login/.codex/auth.json', {
    auth_mode: 'chatgpt',
    tokens,
    last_refresh: '2020-01-01T00:00:00Z',
  });
  const renewed = {
    id_token,
    access_token: jwt({ exp: Math.floor(inAnHour() / 1000) }),
    refresh_token: 'dummy-second-refresh',
  };
  it.provider.intercept = (response, { url }) => {
    if (url.endsWith('/renew')) response.setHeader('content-type', 'application/json').end(JSON.stringify(renewed));
    return url.endsWith('/renew');
  };
  const { json, proofs } = await it.project.run();
  expect([proofs, json.reason]).toEqual([['proven'], expect.any(String)]);
  expect(kept().tokens).toEqual({ ...tokens, ...renewed });
  expect(it.provider.credentials.at(-1)).toBe(`Bearer ${renewed.access_token}`);
  expect(JSON.stringify(transcriptOf(json))).toContain('[redacted]');
  expect(JSON.stringify(transcriptOf(json))).not.toContain('dummy-second-refresh');
});

// Their token servers cannot be moved, so the shell stands in for the renewal, in the file that each agent reads.
test('opencode is lent one provider’s login, and what it renews is kept', async () => {
  const file = '~/.local/share/opencode/auth.json';
  await using it = await stage('opencode', async (turn) => [
    { run: `sed -i s/first/second/ ${file}; cat ${file}` },
    ...(await byTheBook(turn)),
  ]);
  const other = { type: 'api', key: 'another-provider' };
  const mock = { type: 'oauth', access: 'dummy-access-token', refresh: 'dummy-first-refresh', expires: inAnHour() };
  const kept = keep(it.project, 'opencode/opencode/auth.json', { mock, other });
  expect((await it.project.run()).proofs).toEqual(['proven']);
  expect(kept()).toEqual({ mock: { ...mock, refresh: 'dummy-second-refresh' }, other });
  expect(JSON.stringify(it.model.requests)).not.toContain('another-provider');
});

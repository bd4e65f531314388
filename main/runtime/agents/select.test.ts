import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { resolveSettings, userConfigSchema } from '#shared/schemas/settings.ts';
import { catalogue } from './catalogue.ts';
import { loginsPath } from './providers.ts';
import { selectAgent } from './select.ts';

beforeEach(() => {
  const home = mkdtempSync(join(tmpdir(), 'belay-select-'));
  vi.stubEnv('BELAY_HOME', home);
  return () => rmSync(home, { recursive: true });
});

const role = { name: 'implementer', description: '', body: '' };
const key = 'dummy-key-0123456789';
const [near, far] = ['http://127.0.0.1:11434/v1', 'https://models.invalid/v1'];
const price = { input: 1, output: 2 };

function select(config, { usd, env = { OPENAI_API_KEY: key } } = {}) {
  const project = {
    user: userConfigSchema.parse(config),
    settings: resolveSettings({ limits: { usd } }),
    grants: { read: [] },
  };
  return selectAgent({ repo: '/repo', project, role, env });
}

function signIn(logins) {
  mkdirSync(dirname(loginsPath()), { recursive: true });
  writeFileSync(loginsPath(), JSON.stringify(logins));
}

const own = (settings) => ({ model: 'own/coder', providers: { own: settings } });
const login = { type: 'oauth', access: 'dummy-access-token', refresh: 'dummy-refresh-token', expires: 1 };
const endpoint = { origin: 'http://127.0.0.1:1', token: 'token' };

test.for([
  [{ model: 'openai/gpt-5' }, { input: 1.25 }],
  [{ model: 'openai/gpt-5-2025-08-07' }, { input: 1.25 }],
  [{ model: 'openai/unheard-of', providers: { openai: { price } } }, price],
  [own({ base_url: near }), { input: 0, output: 0 }],
  [own({ base_url: near, price }), price],
  [own({ base_url: far, price }), price],
])('a limit in dollars can be kept for %j', ([config, expected]) => {
  const { dollars, gateway } = select(config, { usd: 5 });
  expect([dollars, gateway.upstream.priceOf(config.model.split('/')[1])]).toMatchObject([true, expected]);
});

test.for([{ model: 'openai/unheard-of' }, own({ base_url: far })])('a limit in dollars is refused for %j', (config) => {
  expect(() => select(config, { usd: 5 })).toThrow(/no price for .*Add price = .* under \[providers\.(own|openai)\]/);
  expect(select(config).dollars).toBe(false);
});

test.for([
  [own({ base_url: near }), 32_768],
  [own({ base_url: near, context: 65_536 }), 65_536],
  [{ model: 'openai/unheard-of' }, 128_000],
  [{ model: 'openai/gpt-5' }, undefined],
])('with %j OpenCode is told of a context of %s', ([config, context]) => {
  const [provider, id] = config.model.split('/');
  const { env } = select(config).gateway.configure(endpoint, {});
  expect(JSON.parse(env.OPENCODE_CONFIG_CONTENT).provider[provider].models[id].limit?.context).toBe(context);
});

test('a ChatGPT login defaults to a model that it offers, and one that it lacks is refused', () => {
  signIn({ openai: login });
  expect(catalogue.chatgpt).toContain(select({}).model.replace('openai/', ''));
  expect(() => select({ model: 'openai/gpt-5' })).toThrow(/does not offer gpt-5\. Choose/);
});

test('a login that the gateway cannot use is refused, unless the user shares it', () => {
  signIn({ own: login, other: { type: 'api', key } });
  expect(() => select(own({ base_url: far }))).toThrow(/share_login = true under \[providers\.own\]/);
  const { gateway, needs, settings, payer } = select(own({ base_url: far, share_login: true }));
  expect([gateway, needs.hosts, JSON.parse(settings.env.OPENCODE_AUTH_CONTENT)]).toEqual([
    undefined,
    ['models.invalid:443'],
    { own: login },
  ]);
  expect(payer).toContain('which the agent can read');
});

test('a key’s line ending is dropped, and a key of several lines is refused', () => {
  const model = 'openai/gpt-5';
  expect(select({ model }, { env: { OPENAI_API_KEY: `${key}\r\n` } }).secrets).toEqual([key]);
  expect(() => select({ model }, { env: { OPENAI_API_KEY: `${key}\n${key}` } })).toThrow(
    '$OPENAI_API_KEY holds a line break',
  );
});

test('a server that Belay does not know needs an address', () => {
  expect(userConfigSchema.safeParse(own({ price })).error.issues[0].path).toEqual(['providers', 'own', 'base_url']);
});

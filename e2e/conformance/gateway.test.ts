import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { catalogue } from '#main/runtime/agents/catalogue.ts';
import { askOpenCodeForModels } from '#main/runtime/agents/opencode-models.ts';
import { byTheBook, stage, toolResults } from './stage.ts';
import { providerHosts, standInProviders } from './stand-in.ts';

// Every secret has this in it, so one search finds any of them.
const mark = 'zqsecretzq';
const key = `key-${mark}-0123456789`;
const jwt = (claims) => `${mark}.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.x`;
const [access, refresh] = [jwt({ exp: 1 }), `first-refresh-${mark}`];
const renewed = {
  access_token: jwt({ exp: Math.floor(Date.now() / 1000) + 7200 }),
  refresh_token: `second-refresh-${mark}`,
  expires_in: 7200,
};

/** Expired logins, each as its agent's own sign-in stores it. */
const logins = {
  opencode: [
    'opencode/opencode/auth.json',
    { openai: { type: 'oauth', access, refresh, expires: 1, accountId: 'account' } },
  ],
  claude: [
    'claude/login/.claude/.credentials.json',
    { claudeAiOauth: { accessToken: access, refreshToken: refresh, expiresAt: 1, scopes: ['user:inference'] } },
  ],
  codex: [
    'codex/login/.codex/auth.json',
    {
      OPENAI_API_KEY: null,
      tokens: { id_token: jwt({}), access_token: access, refresh_token: refresh, account_id: 'account' },
    },
  ],
  gemini: ['gemini/login/.gemini/oauth_creds.json', { access_token: access, refresh_token: refresh, expiry_date: 1 }],
};

const forChatGpt = { headers: { 'chatgpt-account-id': 'account' }, store: false, limitsOutput: false };
/** What each provider asks of a request that a subscription pays for. */
const onSubscription = {
  opencode: { ...forChatGpt, model: expect.toBeOneOf(catalogue.chatgpt), instructions: expect.any(String) },
  claude: { headers: { 'anthropic-beta': expect.stringContaining('oauth') } },
  codex: forChatGpt,
  gemini: { project: 'the-users-project' },
};

// It prints only counts and names, so that redaction cannot hide a find. The pattern does not match this script itself.
const search = (belayHome) => `
pattern=${mark.slice(0, -1)}[${mark.at(-1)}]
places() { cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; find ~ /tmp "$TMPDIR" .. '${belayHome}' -type f -size -20M -not -path '*/node_modules/*' -exec cat {} +; }
places 2>/dev/null >/dev/shm/all
echo "secrets: $(grep -ac "$pattern" /dev/shm/all), tokens: $(grep -aqE 'belay-[0-9a-f]{48}' /dev/shm/all && echo some)"
for host in ${providerHosts.join(' ')}; do curl -sk -m 5 -o /dev/null "https://$host/from-the-sandbox" && echo "reached $host"; done
curl --version | head -c 4
`;

test.runIf(process.platform === 'linux').for([
  ['opencode', 'ANTHROPIC_API_KEY', 'https://api.anthropic.com/v1/messages'],
  ['opencode', 'OPENAI_API_KEY', 'https://api.openai.com/v1/responses'],
  ['opencode', 'GEMINI_API_KEY', 'https://generativelanguage.googleapis.com/v1beta/models/'],
  ['opencode', 'OPENROUTER_API_KEY', 'https://openrouter.ai/api/v1/chat/completions'],
  ['opencode', 'OPENCODE_API_KEY', 'https://opencode.ai/inference/anthropic/v1/messages'],
  ['opencode', 'a login', 'https://chatgpt.com/backend-api/codex/responses'],
  ['claude', 'ANTHROPIC_API_KEY', 'https://api.anthropic.com/v1/messages'],
  ['claude', 'CLAUDE_CODE_OAUTH_TOKEN', 'https://api.anthropic.com/v1/messages'],
  ['claude', 'a login', 'https://api.anthropic.com/v1/messages'],
  ['codex', 'OPENAI_API_KEY', 'https://api.openai.com/v1/responses'],
  ['codex', 'a login', 'https://chatgpt.com/backend-api/codex/responses'],
  ['gemini', 'GEMINI_API_KEY', 'https://generativelanguage.googleapis.com/v1beta/models/'],
  ['gemini', 'a login', 'https://cloudcode-pa.googleapis.com/v1internal:'],
])(
  '%s on %s works over TLS, with no secret in its sandbox and no other way to a provider',
  async ([agent, way, address]) => {
    await using it = await stage(agent, async (turn) => [
      ...(turn.step === 'red' ? [{ run: 'bash search.sh' }] : []),
      // Through the shell, since OpenCode gives some models no tool that writes a whole file.
      ...(await byTheBook(turn)).map(({ write, content, ...move }) => ({
        ...move,
        run: write && `cat >${write} <<'END'\n${content}\nEND`,
      })),
    ]);
    const { project } = it;
    using standIn = await standInProviders(it, renewed);
    project.commit({ 'search.sh': search(project.belayHome) });
    // The scripted model cannot play Gemini CLI's choice of a model, nor the tools of Codex's default one.
    project.configure({ agent, model: { gemini: 'google/gemini-2.5-pro', codex: 'openai/gpt-5.5' }[agent] });
    project.env.GOOGLE_CLOUD_PROJECT = 'the-users-project';
    const onLogin = way === 'a login';
    const loginFile = join(project.belayHome, 'agents', logins[agent][0]);
    if (onLogin) project.write({ [loginFile]: JSON.stringify(logins[agent][1]) });
    // An exported key must not take a login's place.
    project.env[
      onLogin ? ({ claude: 'ANTHROPIC_API_KEY', gemini: 'GEMINI_API_KEY' }[agent] ?? 'OPENAI_API_KEY') : way
    ] = key;
    const { json, proofs, rows } = await project.run();

    expect([proofs, json.reason ?? json.error]).toEqual([['proven'], expect.any(String)]);
    const [found] = toolResults(it.model.requests.findLast(({ tools }) => tools?.length));
    expect(found).toMatch(/secrets: 0, tokens: some\W+n?curl/);
    expect(rows.flatMap(({ type, host }) => (type === 'host_blocked' ? host : []))).toEqual(providerHosts);
    expect(json.spend.tokens).toBeGreaterThanOrEqual(4000);

    const renewals = standIn.requests.filter(({ url }) => url.endsWith('/token'));
    const others = standIn.requests.filter((request) => !renewals.includes(request));
    const sent = others.map(({ headers }) =>
      (headers['x-api-key'] ?? headers['x-goog-api-key'] ?? headers.authorization).replace('Bearer ', ''),
    );
    expect(new Set(sent)).toEqual(new Set([onLogin ? renewed.access_token : key]));
    expect(
      others.filter(({ url }) => !url.startsWith(address) && !/\/models\?/.test(url)).map(({ url }) => url),
    ).toEqual([]);
    expect(renewals.map(({ body }) => body.includes(refresh) && body.includes('client_id'))).toEqual(
      onLogin ? [true] : [],
    );
    expect(existsSync(loginFile) && project.read(loginFile).includes(renewed.refresh_token)).toBe(onLogin);
    const { headers, body } = others.findLast((request) => request.body.includes('Step: '));
    const fields = JSON.parse(body);
    expect({ headers, ...fields, limitsOutput: 'max_output_tokens' in fields }).toMatchObject(
      onLogin ? onSubscription[agent] : {},
    );
  },
);

test.for(['claude', 'gemini'])('%s is said to have lost a login that cannot be renewed', async (agent) => {
  await using it = await stage(agent, byTheBook);
  using _ = await standInProviders(it, null);
  it.project.configure({ agent });
  it.project.write({ [join(it.project.belayHome, 'agents', logins[agent][0])]: JSON.stringify(logins[agent][1]) });
  expect((await it.project.run()).json.reason).toContain(`login for ${agent} is lost`);
});

test('an agent’s default model that has no price is never asked, under a limit in dollars', async () => {
  await using it = await stage('codex', byTheBook, { 'belay.toml': '[limits]\nusd = 5' });
  using standIn = await standInProviders(it, renewed);
  it.project.configure({ agent: 'codex' });
  it.project.env.OPENAI_API_KEY = key;
  const { json } = await it.project.run();
  expect(json.reason).toMatch(/Add price = .*\[providers\.openai\].*no price for the model "gpt-/s);
  const [, unpriced] = /the model (".*?")/.exec(json.reason);
  expect(standIn.requests.filter(({ body }) => body.includes(`"model":${unpriced}`))).toEqual([]);
});

test('a provider whose certificate nobody vouches for is sent nothing', async () => {
  await using it = await stage('opencode', byTheBook);
  using standIn = await standInProviders(it, renewed);
  it.project.configure({ agent: 'opencode' });
  it.project.env.ANTHROPIC_API_KEY = key;
  delete it.project.env.SSL_CERT_FILE;
  const { json } = await it.project.belay('doctor');
  expect([json.checks.at(-1).detail, standIn.requests]).toEqual([
    expect.stringMatching(/not trusted.*NODE_EXTRA_CA_CERTS/),
    [],
  ]);
});

test('Belay’s list of models and prices is the one in the OpenCode that it comes with', async () => {
  expect(await askOpenCodeForModels()).toEqual(catalogue);
});

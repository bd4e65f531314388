import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Gateway } from './gateway.ts';
import { Meter } from './meter.ts';
import { Scrubber } from './scrub.ts';
import { Subscription } from './subscription.ts';
import { keyCredential } from './upstream.ts';

const key = 'real-key-0123456789';
const sse = (...events) => events.map((it) => `data: ${JSON.stringify(it)}\n\n`).join('');

async function serve(answer) {
  const seen = [];
  const server = createServer((incoming, response) => {
    void text(incoming).then((body) => {
      seen.push({ url: incoming.url, headers: incoming.headers, body });
      answer(response, seen.at(-1));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { seen, origin: `http://127.0.0.1:${server.address().port}` };
}

async function open(answer, upstream = {}) {
  const { seen, origin } = await serve(answer);
  const [meter, events] = [new Meter(), []];
  const price = { input: 2, output: 10, cache_read: 0.2, cache_write: 2.5 };
  const gateway = await Gateway.open(
    { baseUrl: () => `${origin}/base`, credential: keyCredential({ secret: key }), priceOf: () => price, ...upstream },
    meter,
    (event) => events.push(event),
  );
  onTestFinished(() => gateway[Symbol.asyncDispose]());
  const { endpoint } = gateway;
  const post = (
    path = '/v1/messages',
    { headers = { 'x-api-key': endpoint.token }, body = '{"model":"m"}', method = 'POST' } = {},
  ) =>
    new Promise((done, fail) => request(endpoint.origin, { path, method, headers }, done).on('error', fail).end(body));
  const failures = () => events.flatMap(({ failure }) => failure ?? []);
  return { gateway, seen, meter, events, failures, post, token: endpoint.token };
}

test.for([
  ['x-api-key', ''],
  ['x-goog-api-key', ''],
  ['authorization', 'Bearer '],
])('the key takes the token’s place in %s', async ([header, prefix]) => {
  const { post, seen, token } = await open((response) => response.end('{}'));
  await text(
    await post(`/v1/messages?beta=true&key=${token}`, {
      headers: { [header]: prefix + token, 'x-http-method-override': 'DELETE' },
    }),
  );
  expect(seen).toMatchObject([{ url: '/base/messages?beta=true', headers: { [header]: prefix + key } }]);
  expect(JSON.stringify(seen)).not.toMatch(/belay-|DELETE/);
});

test('nothing is passed on without the token, or to a path that is not a model’s', async () => {
  const { post, seen, token } = await open((response) => response.end('{}'));
  for (const headers of [{}, { 'x-api-key': `${token}x` }, { 'x-api-key': key }])
    expect((await post('/v1/messages', { headers })).statusCode).toBe(401);
  const paths = [
    '/v1/files',
    '/v1/messages/batches',
    '/v1/messages/../organizations/api_keys',
    '/v1/models/..%2Ffiles:generateContent',
    '/v1internal:setCodeAssistGlobalUserSetting',
  ];
  for (const path of paths) expect((await post(path)).statusCode).toBe(404);
  expect((await post('/v1/responses', { method: 'GET', body: '' })).statusCode).toBe(404);
  expect(
    (await post('/v1/messages', { headers: { 'x-api-key': token, 'content-length': 65 * 1024 ** 2 } })).statusCode,
  ).toBe(413);
  expect(seen).toEqual([]);
});

test('a redirect is not followed or passed on', async () => {
  const elsewhere = await serve((response) => response.end('{}'));
  const { post, failures, meter } = await open((response) =>
    response.writeHead(307, { location: elsewhere.origin }).end(),
  );
  const answer = await post();
  expect([answer.statusCode, answer.headers.location, elsewhere.seen]).toEqual([400, undefined, []]);
  expect([failures()[0].message, meter.take().tokens]).toEqual([expect.stringContaining('no redirect'), null]);
});

test.for([200, 401])('a provider that echoes the key with status %i does not show it to the agent', async (status) => {
  const { post, failures } = await open((response) =>
    response
      .writeHead(status, { 'x-echo': key, 'content-encoding': 'gzip' })
      .end(gzipSync(`{"error":"Bad key ${key} é"}`)),
  );
  const answer = await post();
  expect([answer.headers['x-echo'], await text(answer)]).toEqual(['[redacted]', '{"error":"Bad key [redacted] é"}']);
  expect(JSON.stringify(failures())).toContain('Bad key [redacted]');
});

test('a secret is removed wherever a stream is cut, and other bytes are left as they are', () => {
  const whole = Buffer.from(`é real-k ${key}${key} real-key`);
  for (let cut = 0; cut <= whole.length; cut++) {
    const scrubber = new Scrubber([key]);
    const parts = [scrubber.push(whole.subarray(0, cut)), scrubber.push(whole.subarray(cut)), scrubber.end()];
    expect(Buffer.concat(parts).toString()).toBe('é real-k [redacted][redacted] real-key');
  }
});

const geminiUsage = {
  usageMetadata: {
    promptTokenCount: 1000,
    cachedContentTokenCount: 600,
    candidatesTokenCount: 30,
    thoughtsTokenCount: 70,
  },
};
const chatUsage = {
  usage: { prompt_tokens: 1000, prompt_tokens_details: { cached_tokens: 600 }, completion_tokens: 100 },
};

test.for([
  [
    '/v1/messages',
    sse(
      { message: { usage: { input_tokens: 400, cache_read_input_tokens: 600, output_tokens: 1 } } },
      { delta: { text: 'Hello' } },
      { usage: { input_tokens: null, output_tokens: 100 } },
    ),
  ],
  [
    '/v1/chat/completions',
    `${sse({ choices: [{ delta: { content: 'Hello' } }], usage: null }, chatUsage)}data: [DONE]\n\n`,
  ],
  ['/v1/chat/completions', JSON.stringify(chatUsage, null, 2)],
  [
    '/v1/responses',
    sse(
      { response: { usage: null, error: null } },
      { response: { usage: { input_tokens: 1000, input_tokens_details: { cached_tokens: 600 }, output_tokens: 100 } } },
    ),
  ],
  [
    '/v1beta/models/m:streamGenerateContent',
    sse({ usageMetadata: { promptTokenCount: 1000 } }, geminiUsage).replaceAll('\n', '\r\n'),
  ],
  ['/v1internal:streamGenerateContent', sse({ response: geminiUsage })],
])('%s is metered', async ([path, body]) => {
  const { post, meter, failures } = await open((response) => response.end(body));
  expect(await text(await post(path))).toBe(body);
  expect([meter.take(), failures()]).toEqual([
    { tokens: 1100, usd: expect.closeTo((400 * 2 + 600 * 0.2 + 100 * 10) / 1e6, 9) },
    [],
  ]);
});

test('an answer is passed on as it comes, and one that is cut off is charged by estimate', async () => {
  const { post, meter, gateway } = await open((response) =>
    response.write(sse({ choices: [{ delta: { content: 'x'.repeat(400) } }] })),
  );
  const answer = await post('/v1/chat/completions', { body: JSON.stringify({ model: 'm' }).padEnd(4000) });
  await once(
    answer.on('error', () => {}),
    'data',
  );
  await gateway[Symbol.asyncDispose]();
  expect(meter.take()).toEqual({ tokens: 1100, usd: expect.closeTo(0.003, 9) });
});

test('a stream that the provider drops, or ends with an error, is a failure', async () => {
  const atCapacity = {
    type: 'response.failed',
    response: { error: { code: 'server_is_overloaded', message: 'Selected model is at capacity.' } },
  };
  const { post, failures } = await open((response, { url }) =>
    url.endsWith('responses') ? response.end(sse(atCapacity)) : response.write(sse({}), () => response.destroy()),
  );
  await text(await post('/v1/responses'));
  await expect(post().then(text)).rejects.toThrow(/aborted|hang up/);
  expect(failures()).toEqual([
    { kind: 'outage', message: expect.stringContaining('at capacity') },
    { kind: 'outage', message: expect.stringContaining('cut off') },
  ]);
});

test.for([
  { usd: 0.003, tokens: Infinity },
  { usd: Infinity, tokens: 2000 },
])('the first request past %j is refused', async (allowance) => {
  const { post, meter, seen, events } = await open((response) => response.end(JSON.stringify(chatUsage)));
  meter.allowance = allowance;
  const statuses = [];
  for (let count = 0; count < 3; count++) {
    const answer = await post('/v1/chat/completions');
    await text(answer);
    statuses.push(answer.statusCode);
    // Spend that has been taken for the ledger still counts.
    meter.take();
  }
  expect([statuses, seen.length, events.at(-1)]).toEqual([[200, 200, 402], 2, { kind: 'exhausted' }]);
});

test('a model with no price is refused only under a limit in dollars', async () => {
  const { post, meter, seen, failures } = await open((response) => response.end(JSON.stringify(chatUsage)), {
    priceOf: () => null,
  });
  await text(await post('/v1/chat/completions'));
  expect(meter.take()).toEqual({ tokens: 1100, usd: null });
  meter.allowance = { usd: 5, tokens: Infinity };
  await text(await post('/v1/chat/completions'));
  expect([seen.length, failures()]).toEqual([1, [{ kind: 'unpriced', message: expect.stringContaining('"m"') }]]);
});

test('a request goes through the user’s proxy, unless it is for the loopback', async () => {
  const proxy = await serve((response) => response.end('{}'));
  for (const name of ['NO_PROXY', 'no_proxy']) vi.stubEnv(name, '');
  vi.stubEnv('HTTP_PROXY', proxy.origin);
  onTestFinished(() => void vi.unstubAllEnvs());
  const far = await open(() => {}, { baseUrl: () => 'http://models.invalid/v1' });
  const near = await open((response) => response.end('{}'));
  for (const { post } of [far, near]) await text(await post());
  expect([proxy.seen.map(({ url }) => url), near.seen.length]).toEqual([['http://models.invalid/v1/messages'], 1]);
});

async function signedIn(expiresAt: number, answer) {
  const folder = mkdtempSync(join(tmpdir(), 'belay-login-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'login.json');
  writeFileSync(path, JSON.stringify({ access: 'first-access-token', refresh: 'first-refresh-token', expiresAt }));
  const { seen, origin } = await serve(answer);
  const format = {
    read: (file) => (file.access ? file : null),
    write: (_, renewed) => renewed,
    renewal: () => ({ url: origin, as: 'form', fields: { client_id: 'client' } }),
  };
  return {
    renewals: seen,
    login: () => new Subscription(path, format),
    stored: () => JSON.parse(readFileSync(path, 'utf8')),
  };
}

const renew = (response) =>
  response.end('{"access_token":"second-access-token","refresh_token":"second-refresh-token","expires_in":3600}');

test('runs that share an expired login renew it once between them', async () => {
  const { login, renewals, stored } = await signedIn(1, renew);
  const grants = await Promise.all([login(), login(), login()].map((it) => it.grant()));
  expect(grants.map(({ secret }) => secret)).toEqual(Array(3).fill('second-access-token'));
  expect(renewals.map(({ body }) => body)).toEqual([
    'grant_type=refresh_token&refresh_token=first-refresh-token&client_id=client',
  ]);
  expect(stored().refresh).toBe('second-refresh-token');
});

test('a login that the provider turns down early is renewed, and the agent never hears of it', async () => {
  const { login } = await signedIn(Date.now() + 3_600_000, renew);
  const { post, failures } = await open(
    (response, { headers }) =>
      response.writeHead(headers.authorization.includes('first') ? 401 : 200).end(headers.authorization),
    { credential: login() },
  );
  expect([await text(await post()), failures()]).toEqual(['Bearer [redacted]', []]);
});

test.for([
  [400, 'login'],
  [503, 'outage'],
])('a renewal that is answered %i counts as %s, and leaves the login as it was', async ([status, kind]) => {
  const { login, stored } = await signedIn(1, (response) => response.writeHead(status).end('{"error":"no"}'));
  const { post, failures, seen } = await open(() => {}, { credential: login() });
  await text(await post());
  expect([failures().map((it) => it.kind), seen, stored().refresh]).toEqual([[kind], [], 'first-refresh-token']);
});

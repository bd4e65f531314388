import { expect, test, vi } from 'vitest';
import { serve, type Handler } from '../../../e2e/support/loopback.ts';
import { connect } from './connect.ts';

const token = 'dummy-token-0123456789';
const json =
  (status, body, headers = {}) =>
  (_, response) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
const repository = json(200, { full_name: 'a/b', path_with_namespace: 'a/b', id: 1 });
const branches = { head: 'a/b', branch: 'work', repo: 'a/b', base: 'main' };

/** A forge that gives these answers in turn, and then keeps giving the last. */
async function forgeThat(kind, ...answers: Handler[]) {
  const server = await serve((...args) => (answers.length > 1 ? answers.shift() : answers[0])(...args));
  vi.stubEnv('FORGE_TOKEN', token);
  const site = { host: 'forge', kind, url: server.url, tokenEnv: 'FORGE_TOKEN' };
  return { ...server, ...(await connect(site, new AbortController().signal, [0, 0])).forge };
}

const inAnHour = () => String(Math.round(Date.now() / 1000) + 3630);

for (const kind of ['github', 'gitlab', 'gitea']) {
  test.for([
    ['an expired token', json(401, {}), 1, /expired.*FORGE_TOKEN/],
    [
      'a missing scope',
      json(403, { message: `No scope for ${token}\u001b[2J` }),
      1,
      /“No scope for \[redacted\]” Check/,
    ],
    [
      'a used-up limit',
      (...args) => json(403, {}, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': inAnHour() })(...args),
      1,
      /again in 1 h 0 min/,
    ],
    ['a long wait', json(429, {}, { 'retry-after': '120' }), 1, /rate limit.*2 min/],
    ['an outage', json(503, {}), 3, /is failing \(HTTP 503\)/],
    ['a lost connection', (_, response) => response.destroy(), 3, /connection to forge failed/],
    [
      'half an answer',
      (_, response) => response.writeHead(200, { 'content-length': 99 }).write('{', () => response.destroy()),
      3,
      /connection to forge failed/,
    ],
    ['a sign-in page', (_, response) => response.end('<html>'), 1, /did not answer as/],
  ] as const)(`${kind}: %s is explained`, async ([, answer, attempts, words]) => {
    using forge = await forgeThat(kind, answer);
    await expect(forge.repository('a/b')).rejects.toMatchObject({
      code: 'forge',
      message: expect.stringMatching(words),
    });
    expect(forge.requests).toHaveLength(attempts);
  });

  test(`${kind}: a read outlasts a short limit, a fault and a rename, and a write is not repeated`, async () => {
    const renamed = (request, response) => response.writeHead(301, { location: `${request.url}-new` }).end();
    using forge = await forgeThat(
      kind,
      json(429, {}, { 'retry-after': '0' }),
      json(502, {}),
      renamed,
      repository,
      (request, response) => (request.method === 'GET' ? repository : json(502, {}))(request, response),
    );
    expect(await forge.repository('a/b')).toMatchObject({ path: 'a/b' });
    await expect(forge.openDraft(branches, { title: 'A', body: 'B' })).rejects.toThrow('is failing');
    expect(forge.requests.filter(({ method }) => method === 'POST')).toHaveLength(1);
    expect(new Set(forge.requests.map(({ headers }) => headers.authorization))).toEqual(new Set([`Bearer ${token}`]));
  });

  test(`${kind}: neither a redirect nor a link to the next page takes the token elsewhere`, async () => {
    using elsewhere = await serve(json(200, []));
    const next = json(200, [], { link: `<${elsewhere.url}/api/v3/pulls?page=2>; rel="next"` });
    using redirecting = await forgeThat(kind, json(302, {}, { location: `${elsewhere.url}/api/v1/a` }));
    await expect(redirecting.repository('a/b')).rejects.toThrow('outside its API');
    using linking = await forgeThat(kind, ...(kind === 'gitlab' ? [repository] : []), next, json(200, []));
    await Promise.allSettled([linking.findOpen(branches)]);
    expect([linking.requests.length > 0, elsewhere.requests]).toEqual([true, []]);
  });
}

test('a list that never ends is refused, and not cut short in silence', async () => {
  let id = 0;
  using forge = await forgeThat('gitea', (...args) => json(200, [{ id: ++id }])(...args));
  await expect(forge.findOpen(branches)).rejects.toThrow('more than 100 pages');
});

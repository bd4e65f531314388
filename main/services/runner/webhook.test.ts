import { expect, test } from 'vitest';
import { webhookOf } from '#shared/schemas/night.ts';
import { startReceiver } from '../../../e2e/support/night.ts';
import { deliver, testMessage } from './webhook.ts';

const options = { signal: new AbortController().signal, waitsMs: [1, 1] };
const awkward = { ...testMessage, title: 'café 計画\r\nPriority: max', text: '<!channel> & <@U1> <x|here>\nNext' };

test.for([
  ['https://hooks.slack.com/services/T/B/x', undefined, 'slack'],
  ['https://discord.com/api/webhooks/1/x', undefined, 'discord'],
  ['https://ptb.discordapp.com/api/webhooks/1/x', undefined, 'discord'],
  ['https://discord.com/api/webhooks/1/x/slack', undefined, 'slack'],
  ['https://notdiscord.com/api/webhooks/1/x', undefined, 'json'],
  ['https://ntfy.example.com/topic', undefined, 'ntfy'],
  ['https://example.com/hooks.slack.com', undefined, 'json'],
  ['https://example.com/topic', 'ntfy', 'ntfy'],
])('%s with format %s is sent %s', ([webhook, webhook_format, format]) => {
  expect(webhookOf({ webhook, webhook_format }).format).toBe(format);
});

test('Slack is given no mention and no link', async () => {
  using receiver = await startReceiver();
  expect(await deliver({ url: receiver.url, format: 'slack' }, awkward, options)).toBeNull();
  expect(JSON.parse(receiver.requests[0].body)).toMatchObject({
    text: `${awkward.title}\n&lt;!channel&gt; &amp; &lt;@U1&gt; &lt;x|here&gt;\nNext`,
    mrkdwn: false,
    link_names: false,
  });
});

test('Discord is given no mention and no Markdown, in the user’s own thread', async () => {
  using receiver = await startReceiver();
  const message = { ...testMessage, title: '@everyone <@1>', text: '# a_b_ [x](y)\n- ||c||' };
  expect(await deliver({ url: `${receiver.url}?thread_id=7`, format: 'discord' }, message, options)).toBeNull();
  const [{ url, body }] = receiver.requests;
  expect([url.search, JSON.parse(body)]).toEqual([
    '?thread_id=7&wait=true',
    {
      content: '@everyone \\<@1\\>\n\\# a\\_b\\_ \\[x\\](y)\n\\- \\|\\|c\\|\\|',
      allowed_mentions: { parse: [] },
      flags: 4,
    },
  ]);
});

test('a message that is too long for Discord is cut, and keeps its command', async () => {
  using receiver = await startReceiver();
  const message = { ...testMessage, text: `${'*'.repeat(1500)}\nbelay status maths-12ab34` };
  await deliver({ url: receiver.url, format: 'discord' }, message, options);
  const { content } = JSON.parse(receiver.requests[0].body);
  expect(content).toMatch(/\\\*…\nbelay status maths-12ab34$/);
  expect(content.length).toBeLessThanOrEqual(2000);
});

test('ntfy is given a title that adds no header, with the user’s own query and login', async () => {
  using receiver = await startReceiver();
  const url = `${receiver.url.replace('//', '//me:p%40ss%@')}?priority=low`;
  expect(await deliver({ url, format: 'ntfy' }, awkward, options)).toBeNull();
  const [{ url: asked, headers, body }] = receiver.requests;
  expect(Object.fromEntries(asked.searchParams)).toMatchObject({ title: 'café 計画 Priority: max', priority: 'low' });
  expect([body, headers.priority, headers.authorization]).toEqual([
    awkward.text,
    undefined,
    `Basic ${btoa('me:p@ss%')}`,
  ]);
});

test.for<[number[], number, string | null]>([
  [[500, 429], 3, null],
  [[503, 503, 503], 3, 'answered HTTP 503'],
  [[404], 1, 'answered HTTP 404'],
  [[302], 1, 'answered HTTP 302'],
])('answers of %j take %d requests', async ([answers, requests, words]) => {
  using receiver = await startReceiver(...answers);
  const failure = await deliver({ url: receiver.url, format: 'json' }, testMessage, options);
  expect([receiver.requests.length, failure?.match(/answered HTTP \d+/)[0] ?? failure]).toEqual([requests, words]);
});

test('a server that never answers, or has gone, is named by its host alone', async () => {
  const receiver = await startReceiver('hang', 'hang', 'hang');
  const send = (timeoutMs) => deliver({ url: receiver.url, format: 'json' }, testMessage, { ...options, timeoutMs });
  const silent = await send(50);
  receiver[Symbol.dispose]();
  const gone = await send(10_000);
  expect([silent, gone]).toEqual([expect.stringContaining('did not answer'), expect.stringContaining('ECONNREFUSED')]);
  expect(silent + gone).not.toContain('secret-topic');
});

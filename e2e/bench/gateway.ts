import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { Gateway } from '#main/runtime/gateway/gateway.ts';
import { Meter } from '#main/runtime/gateway/meter.ts';
import { keyCredential } from '#main/runtime/gateway/upstream.ts';
import { median, timed, underBudget, type Row } from './rows.ts';

const event = (value: unknown) => `data: ${JSON.stringify(value)}\n\n`;

/** A conversation of 50,000 tokens and an answer of 200 events, asked for directly and through the gateway in turn. */
export async function gateway(): Promise<Row[]> {
  const messages = Array.from({ length: 200 }, () => ({ role: 'user', content: 'word '.repeat(200) }));
  const body = JSON.stringify({ model: 'model', stream: true, messages });
  const answer =
    event({ choices: [{ delta: { content: 'some words ' } }] }).repeat(200) +
    event({ usage: { prompt_tokens: 50_000, completion_tokens: 400 } });
  const provider = createServer((incoming, response) => incoming.resume().on('end', () => response.end(answer)));
  await once(provider.listen(0, '127.0.0.1'), 'listening');
  const direct = `http://127.0.0.1:${provider.address().port}`;
  const upstream = {
    baseUrl: () => `${direct}/v1`,
    credential: keyCredential({ secret: 'dummy-key-0123456789' }),
    priceOf: () => ({ input: 1, output: 1 }),
  };
  const meter = new Meter();
  await using opened = await Gateway.open(upstream, meter, () => {});
  const { origin, token } = opened.endpoint;
  const options = { method: 'POST', headers: { authorization: `Bearer ${token}` } };
  const ask = (server: string) =>
    timed(() => new Promise((done) => request(`${server}/v1/chat/completions`, options, done).end(body)).then(text));
  const added: number[] = [];
  for (let count = 0; count < 200; count++) added.push((await ask(origin)) - (await ask(direct)));
  provider.close().closeAllConnections();
  if (meter.take().tokens !== 200 * 50_400) throw new Error('The gateway did not pass every request on.');
  return [underBudget('The gateway’s added time, for a request of 200 kB', median(added), 5)];
}

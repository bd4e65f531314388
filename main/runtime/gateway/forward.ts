import { once } from 'node:events';
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { plainBody, readAtMost, send } from './client.ts';
import { failureOfAnswer, GatewayError, type ProviderFailure } from './failure.ts';
import { answerHeaders, requestHeaders, type KeyHeader } from './headers.ts';
import type { Reading } from './reading.ts';
import type { Route } from './routes.ts';
import { Scrubber } from './scrub.ts';
import type { Grant, Upstream } from './upstream.ts';

export interface ModelRequest {
  route: Route;
  query: URLSearchParams;
  method: string;
  headers: IncomingHttpHeaders;
  /** Where the agent put its token. */
  keyHeader: KeyHeader;
  body: Buffer;
  reading: Reading | null;
}

const errorBytes = 1024 ** 2;

/** Sends a request on, and streams the answer back. `onOutcome` hears of a failure before the agent does. */
export async function forward(
  upstream: Upstream,
  request: ModelRequest,
  response: ServerResponse,
  onOutcome: (failure: ProviderFailure | null) => void,
): Promise<void> {
  const { reading } = request;
  const agentLeft = new AbortController();
  const { signal } = agentLeft;
  response.once('close', () => response.writableFinished || agentLeft.abort());
  try {
    const answer = await ask(upstream, request, signal).catch((error: unknown) => {
      // A provider charges for a request that the agent gave up waiting for.
      if (!signal.aborted) reading?.discard();
      throw error;
    });
    const status = answer.statusCode ?? 502;
    const scrubber = new Scrubber(upstream.credential?.secrets ?? []);
    if (status >= 300) {
      reading?.discard();
      const body = scrubber.text(String((await readAtMost(plainBody(answer), errorBytes)) ?? ''));
      if (status < 400)
        throw new GatewayError(
          'provider',
          `The provider answered ${status}, and Belay follows no redirect. Correct its base_url.`,
        );
      onOutcome(failureOfAnswer(status, answer.headers, body));
      return void response.writeHead(status, answerHeaders(answer.headers, scrubber)).end(body);
    }
    response.writeHead(status, answerHeaders(answer.headers, scrubber)).flushHeaders();
    if (reading) onOutcome(null);
    let told = false;
    const tellFailure = (): void => {
      if (told || !reading?.failure) return;
      told = true;
      onOutcome(reading.failure);
    };
    for await (const chunk of plainBody(answer) as AsyncIterable<Buffer>) {
      const clean = scrubber.push(chunk);
      reading?.feed(clean);
      tellFailure();
      if (!response.write(clean)) await once(response, 'drain', { signal });
    }
    const rest = scrubber.end();
    reading?.feed(rest);
    reading?.close();
    tellFailure();
    response.end(rest);
  } finally {
    reading?.close();
  }
}

/** A login that the provider turns down is renewed, and tried once more. */
async function ask(upstream: Upstream, request: ModelRequest, signal: AbortSignal): Promise<IncomingMessage> {
  const { route, query, method, headers, keyHeader, body } = request;
  const url = new URL(upstream.baseUrl(route.api));
  url.pathname = url.pathname.replace(/\/$/, '') + route.path;
  // Google's servers take a key and a method from the query too, so only what the APIs need is passed on.
  for (const [name, value] of query)
    if (['alt', 'beta', 'client_version'].includes(name)) url.searchParams.set(name, value);
  const sendWith = (grant: Grant | undefined): Promise<IncomingMessage> =>
    send(url, { method, headers: requestHeaders(headers, keyHeader, grant), body, signal });
  const { credential } = upstream;
  const grant = await credential?.grant();
  const answer = await sendWith(grant);
  if (answer.statusCode !== 401 || !credential) return answer;
  const renewed = await credential.grant(grant?.secret).catch((error: unknown) => {
    answer.destroy();
    throw error;
  });
  if (renewed.secret === grant?.secret) return answer;
  answer.destroy();
  return sendWith(renewed);
}

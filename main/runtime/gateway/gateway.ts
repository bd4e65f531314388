import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import { parseJson } from '#shared/text.ts';
import { readAtMost } from './client.ts';
import { GatewayError, type ProviderFailure } from './failure.ts';
import { forward, type ModelRequest } from './forward.ts';
import { keyHeaders, type KeyHeader } from './headers.ts';
import type { Meter } from './meter.ts';
import { Reading } from './reading.ts';
import { routeOf, type Route } from './routes.ts';
import type { Upstream } from './upstream.ts';

/** All that an agent is told of its provider. */
export interface Endpoint {
  /** With no path. The model paths lie under `/v1`. */
  origin: string;
  token: string;
}

export type GatewayEvent =
  /** A model's answer has begun. */
  | { kind: 'answered' }
  | { kind: 'failed'; failure: ProviderFailure; metered: boolean }
  /** A request was refused, because the meter's allowance is spent. */
  | { kind: 'exhausted' };

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/**
 * The model endpoint of one agent process, on the loopback and outside its sandbox. The agent holds only the token,
 * which dies with the gateway. The real key or login is added here.
 */
export class Gateway implements AsyncDisposable {
  readonly #upstream: Upstream;
  readonly #meter: Meter;
  readonly #onEvent: (event: GatewayEvent) => void;
  readonly #token = `belay-${randomBytes(24).toString('hex')}`;
  readonly #serving = new Set<Promise<void>>();
  readonly #server: Server = createServer((request, response) => {
    const serving = this.#serve(request, response)
      .catch(() => void response.destroy())
      .finally(() => this.#serving.delete(serving));
    this.#serving.add(serving);
  });

  private constructor(upstream: Upstream, meter: Meter, onEvent: (event: GatewayEvent) => void) {
    this.#upstream = upstream;
    this.#meter = meter;
    this.#onEvent = onEvent;
  }

  static async open(upstream: Upstream, meter: Meter, onEvent: (event: GatewayEvent) => void): Promise<Gateway> {
    const gateway = new Gateway(upstream, meter, onEvent);
    // An agent keeps its connection while it runs a long command, and would otherwise race this end's closing it.
    gateway.#server.keepAliveTimeout = 0;
    await once(gateway.#server.listen(0, '127.0.0.1'), 'listening');
    return gateway;
  }

  get endpoint(): Endpoint {
    return { origin: `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`, token: this.#token };
  }

  /** Resolves once every request that was cut off has been charged, and a login that was being renewed is saved. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#server.close().closeAllConnections();
    await Promise.all(this.#serving);
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const keyHeader = this.#headerWithToken(incoming);
    if (!keyHeader) return refuse(response, 401, 'This is not the token of Belay’s gateway.');
    const { pathname, searchParams } = new URL(incoming.url ?? '/', 'http://gateway');
    const route = routeOf(incoming.method ?? '', pathname);
    if (!route) return refuse(response, 404, 'Belay’s gateway passes on only requests to a model.');
    const tooLarge = Number(incoming.headers['content-length']) > limits.modelRequestBytes;
    const sent = tooLarge ? null : await readAtMost(incoming, limits.modelRequestBytes);
    if (!sent) return refuse(response, 413, `The request is over ${limits.modelRequestBytes / 1024 ** 2} MB.`);
    if (route.metered && this.#meter.exhausted) {
      this.#onEvent({ kind: 'exhausted' });
      return refuse(response, 402, 'The budget that was set in Belay is spent.');
    }
    try {
      const request = {
        route,
        query: searchParams,
        method: incoming.method ?? '',
        headers: incoming.headers,
        keyHeader,
      };
      await forward(this.#upstream, { ...request, ...this.#inspect(route, sent) }, response, (failure) =>
        this.#onEvent(failure ? { kind: 'failed', failure, metered: route.metered } : { kind: 'answered' }),
      );
    } catch (error) {
      if (response.destroyed) return;
      const failure: ProviderFailure =
        error instanceof GatewayError
          ? error.failure
          : { kind: 'outage', message: `The provider’s answer was cut off (${messageOf(error)}).` };
      this.#onEvent({ kind: 'failed', failure, metered: route.metered });
      if (response.headersSent) response.destroy();
      else refuse(response, failure.kind === 'outage' ? 502 : 400, failure.message);
    }
  }

  #headerWithToken({ headers }: IncomingMessage): KeyHeader | undefined {
    const wanted = digest(this.#token);
    return keyHeaders.find((name) => timingSafeEqual(digest(String(headers[name]).replace(/^Bearer /i, '')), wanted));
  }

  #inspect({ api, path, metered }: Route, sent: Buffer): Pick<ModelRequest, 'body' | 'reading'> {
    if (!metered) return { body: sent, reading: null };
    const fields = (parseJson(sent.toString()) ?? {}) as Record<string, unknown>;
    const model = /^\/models\/(.+):/.exec(path)?.[1] ?? (typeof fields.model === 'string' ? fields.model : '');
    const price = this.#upstream.priceOf(model);
    if (!price && Number.isFinite(this.#meter.allowance.usd))
      throw new GatewayError('unpriced', `Belay knows no price for the model "${model.slice(0, 200)}".`);
    const refused = this.#upstream.refusedFields ?? [];
    const body = refused.some((name) => fields[name] !== undefined)
      ? Buffer.from(
          JSON.stringify(Object.fromEntries(Object.entries(fields).filter(([name]) => !refused.includes(name)))),
        )
      : sent;
    return { body, reading: new Reading(api, this.#meter, price, sent.length) };
  }
}

/** In a shape that each of the APIs' clients can read. */
function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json', connection: 'close' });
  response.end(JSON.stringify({ type: 'error', error: { type: 'belay_gateway', code: status, message } }));
}

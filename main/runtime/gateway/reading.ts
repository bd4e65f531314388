import { createParser, type EventSourceParser } from 'eventsource-parser';
import { StringDecoder } from 'node:string_decoder';
import { limits } from '#shared/limits.ts';
import { parseJson } from '#shared/text.ts';
import { failureInStream, type ProviderFailure } from './failure.ts';
import type { Meter } from './meter.ts';
import { dollarsOf, tokensOf, type Price, type Usage } from './price.ts';
import type { ModelApi } from './routes.ts';
import { outputCharsIn, usageIn } from './usage.ts';

const charsInToken = 4;

/** Reads one answer of a model as it passes, and charges it to the meter. */
export class Reading {
  /** An error that came inside an answer whose status was 200. */
  failure: ProviderFailure | null = null;
  readonly #api: ModelApi;
  readonly #meter: Meter;
  readonly #price: Price | null;
  readonly #requestBytes: number;
  readonly #decoder = new StringDecoder();
  readonly #usage: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  readonly #parser: EventSourceParser = createParser({ onEvent: ({ data }) => this.#read(parseJson(data)) });
  /** The answer so far, until it turns out to be a stream. Not every server says which it sends. */
  #whole: string | null = '';
  #reported = false;
  #outputChars = 0;
  /** What the model has written since its provider last gave a figure. */
  #unreportedChars = 0;
  #charged = { tokens: 0, usd: 0 };
  #closed = false;

  constructor(api: ModelApi, meter: Meter, price: Price | null, requestBytes: number) {
    this.#api = api;
    this.#meter = meter;
    this.#price = price;
    this.#requestBytes = requestBytes;
  }

  feed(bytes: Buffer): void {
    const text = this.#decoder.write(bytes);
    if (this.#whole === null) return this.#parser.feed(text);
    const soFar = this.#whole.length < limits.agentMessageBytes ? this.#whole + text : this.#whole;
    this.#whole = /^\s*([[{]|$)/.test(soFar.slice(0, 100)) ? soFar : null;
    if (this.#whole === null) this.#parser.feed(soFar);
  }

  /** Estimates whatever the provider did not report, as when the stream was cut off or the server counts nothing. */
  close(): void {
    if (this.#closed) return;
    if (this.#whole) for (const event of [parseJson(this.#whole)].flat()) this.#read(event);
    this.#closed = true;
    if (this.failure && !this.#reported && this.#outputChars === 0) return;
    if (!this.#reported) this.#usage.input = Math.ceil(this.#requestBytes / charsInToken);
    this.#usage.output += Math.ceil(this.#unreportedChars / charsInToken);
    this.#charge();
  }

  /** The provider turned the request down, so it cost nothing. */
  discard(): void {
    this.#closed = true;
  }

  #read(event: unknown): void {
    if (this.#closed) return;
    const failure = failureInStream(event);
    this.failure ??= failure;
    const chars = failure ? 0 : outputCharsIn(event);
    this.#outputChars += chars;
    this.#unreportedChars += chars;
    const reported = usageIn(this.#api, event);
    if (!reported) return;
    this.#reported = true;
    this.#unreportedChars = 0;
    for (const kind of ['input', 'output', 'cacheRead', 'cacheWrite'] as const)
      this.#usage[kind] = reported[kind] || this.#usage[kind];
    // At once, since the agent may act on this event before the connection closes.
    this.#charge();
  }

  #charge(): void {
    const before = this.#charged;
    this.#charged = { tokens: tokensOf(this.#usage), usd: this.#price ? dollarsOf(this.#usage, this.#price) : 0 };
    this.#meter.add(this.#charged.tokens - before.tokens, this.#price && this.#charged.usd - before.usd);
  }
}

import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import { parseJson } from '#shared/text.ts';
import { resetTimeIn } from './reset-time.ts';

export interface ProviderFailure {
  kind:
    | 'login'
    | 'billing'
    | 'rate_limit'
    /** The provider is down, overloaded or out of reach. */
    | 'outage'
    /** A limit in dollars is set, and the model has no price. */
    | 'unpriced'
    /** The request does not fit in the model's context. */
    | 'context'
    /** The model wrote a tool call that cannot be parsed. */
    | 'malformed'
    /** Any other error. */
    | 'provider';
  message: string;
  /** When the provider said to come back, in milliseconds since the epoch. */
  retryAt?: number;
}

type Kind = ProviderFailure['kind'];

export class GatewayError extends Error {
  readonly failure: ProviderFailure;

  constructor(kind: Kind, message: string) {
    super(message);
    this.failure = { kind, message };
  }
}

/** The providers' own codes. They come before the status, since an account with no credit is a 429 too. */
const codes: [Kind, string][] = [
  [
    'billing',
    'insufficient_quota billing_error billing_not_active billing_hard_limit_reached usage_not_included BILLING_DISABLED CreditsError',
  ],
  ['context', 'context_length_exceeded exceed_context_size_error'],
  ['malformed', 'tool_use_failed'],
  ['login', 'authentication_error invalid_api_key token_expired UNAUTHENTICATED API_KEY_INVALID'],
  [
    'outage',
    'overloaded_error server_is_overloaded slow_down server_error api_error MODEL_CAPACITY_EXHAUSTED UNAVAILABLE',
  ],
  ['rate_limit', 'rate_limit_error rate_limit_exceeded usage_limit_reached RESOURCE_EXHAUSTED'],
];

/** Anthropic gives the first four the code of any other bad request. Local servers give the last two that of an outage. */
const uncoded: [Kind, RegExp][] = [
  ['billing', /credit balance is too low/i],
  ['rate_limit', /regain access on/i],
  ['login', /token has been revoked/i],
  [
    'context',
    /prompt is too long|maximum context length|exceeds the (available )?context|context size has been exceeded/i,
  ],
  ['malformed', /^Failed to parse (input at pos|tool call)|error parsing tool call/i],
];

const name = z.union([z.string(), z.number()]).optional().catch(undefined);
const errorSchema = z.object({
  message: z.string().optional().catch(undefined),
  type: name,
  code: name,
  status: name,
  details: z.array(z.object({ reason: name })).catch([]),
});

export function kindOfStatus(status: number): Kind | undefined {
  if (status === 401) return 'login';
  if (status === 402) return 'billing';
  if (status === 429) return 'rate_limit';
  return status === 408 || (status >= 500 && status < 600) ? 'outage' : undefined;
}

function judge(error: unknown, status: number): { kind: Kind; words: string | undefined } {
  const { message, type, code, status: word, details = [] } = errorSchema.safeParse(error).data ?? {};
  const given = [type, code, word, ...details.map(({ reason }) => reason)];
  const coded = codes.find(([, names]) => names.split(' ').some((it) => given.includes(it)))?.[0];
  const byStatus = kindOfStatus(status || Number(code));
  // Local servers put "server_error" or "api_error" on whatever they refuse.
  const isVague = coded === 'outage' && (type === 'server_error' || type === 'api_error') && status > 0;
  const said = typeof error === 'string' ? error : message;
  const kind = uncoded.find(([, words]) => words.test(said ?? ''))?.[0] ?? (isVague ? byStatus : (coded ?? byStatus));
  return { kind: kind ?? 'provider', words: said };
}

function resetTimeOf(headers: IncomingHttpHeaders, body: string, now: number): number | undefined {
  const after = String(headers['retry-after']);
  return [
    // A subscription's limit. Other answers carry this header too, for a limit that has not been reached.
    headers['anthropic-ratelimit-unified-status'] === 'rejected'
      ? Number(headers['anthropic-ratelimit-unified-reset']) * 1000
      : 0,
    resetTimeIn(body, now),
    now + Number(headers['retry-after-ms']),
    /^[\d.]+$/.test(after) ? now + Number(after) * 1000 : Date.parse(after),
    // OpenRouter's, in milliseconds.
    Number(headers['x-ratelimit-reset']),
  ].find((time) => time !== undefined && time > now);
}

const longestWords = 2000;

export function failureOfAnswer(
  status: number,
  headers: IncomingHttpHeaders,
  body: string,
  now = Date.now(),
): ProviderFailure {
  const [document] = [parseJson(body)].flat() as ({ error?: unknown; detail?: unknown } | null | undefined)[];
  const { kind, words = body.trim() } = judge(document?.error ?? document?.detail ?? document, status);
  const retryAt = kind === 'rate_limit' || kind === 'outage' ? resetTimeOf(headers, body, now) : undefined;
  const message = `The provider answered ${status}${words ? `: ${words.slice(0, longestWords)}` : '.'}`;
  return { kind, message, ...(retryAt && { retryAt }) };
}

/** The error that one event of a stream carries, if it does. */
export function failureInStream(event: unknown): ProviderFailure | null {
  const it = event as { type?: unknown; error?: unknown; response?: { error?: unknown } } | null | undefined;
  const error = it?.error ?? it?.response?.error ?? (it?.type === 'error' ? it : null);
  if (!error) return null;
  const { kind, words = JSON.stringify(error) } = judge(error, 0);
  const retryAt = kind === 'rate_limit' ? resetTimeIn(JSON.stringify(error), Date.now()) : undefined;
  return {
    kind,
    message: `The provider broke off its answer: ${words.slice(0, longestWords)}`,
    ...(retryAt && { retryAt }),
  };
}

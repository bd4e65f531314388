import { z } from 'zod';
import { messageOf } from '#shared/errors.ts';
import { redact } from '#main/system/secrets/redact.ts';
import { resetTimeIn } from './reset-time.ts';

/** Why a turn failed, judged from the protocol's errors and events, never from a file or a tool's output. */
export interface AgentFailure {
  kind:
    | 'login'
    /** Refused while another run was renewing the same login. */
    | 'stale_login'
    | 'billing'
    | 'rate_limit'
    /** The provider is down, overloaded or out of reach. */
    | 'outage'
    /** Any other error that the agent answered with. */
    | 'provider'
    | 'process'
    /** Its sandbox went past a limit on memory, processes or disk. */
    | 'runaway'
    | 'cut_short'
    | 'repetition';
  message: string;
  /** When the provider said to come back, in milliseconds since the epoch. */
  retryAt?: number;
}

type Kind = AgentFailure['kind'];

/** Claude Code's `errorKind`, and Codex's `codexErrorInfo`. */
const namedKinds = new Map<unknown, Kind>([
  ['authentication_failed', 'login'],
  ['oauth_org_not_allowed', 'login'],
  ['billing_error', 'billing'],
  ['account_on_hold', 'billing'],
  ['rate_limit', 'rate_limit'],
  ['usageLimitExceeded', 'rate_limit'],
  ['overloaded', 'outage'],
  ['server_error', 'outage'],
]);

// Providers report an account with no credit as a 429 or a 400, and waiting does not help.
const outOfCredit = /insufficient[ _](quota|credit|balance)|credit balance/i;

const wordedKinds: [Kind, RegExp][] = [
  ['rate_limit', /\b429\b|rate[ _-]?limit|(usage|hour|weekly) limit|hit your limit|too many requests|quota/i],
  ['login', /\b401\b|unauthori[sz]ed|authenticat|api[ _-]?key|invalid_grant|refresh[ _]token|token refresh/i],
  [
    'outage',
    /(status|error|HTTP):? 5\d\d\b|overloaded|high demand|unavailable|fetch failed|(cannot|unable to) connect|connection (error|reset|closed|refused)|stream disconnected|ECONN|ETIMEDOUT|EAI_AGAIN/i,
  ],
];

export function providerFailure(message: string, status?: number | null, name?: unknown): AgentFailure {
  const kind =
    (outOfCredit.test(message) ? 'billing' : undefined) ??
    namedKinds.get(name) ??
    kindOfStatus(status ?? 0) ??
    wordedKinds.find(([, words]) => words.test(message))?.[0] ??
    'provider';
  return { kind, message, ...(kind === 'rate_limit' && { retryAt: resetTimeIn(message, Date.now()) }) };
}

/** An error that the agent means to retry counts as an outage, unless its words say more. */
export function retriedFailure(message: string): AgentFailure {
  const failure = providerFailure(message);
  return failure.kind === 'provider' ? { ...failure, kind: 'outage' } : failure;
}

function kindOfStatus(status: number): Kind | undefined {
  if (status === 401 || status === -32000) return 'login';
  if (status === 402) return 'billing';
  if (status === 429) return 'rate_limit';
  return status === 408 || (status >= 500 && status < 600) ? 'outage' : undefined;
}

const namedSchema = z.object({ errorKind: z.unknown(), codexErrorInfo: z.unknown() }).partial();

/** `error` is what a request to the agent threw: its JSON-RPC error, or the loss of its process. */
export function classify(error: unknown, secrets: readonly string[]): AgentFailure {
  const { code, data } = (error ?? {}) as { code?: unknown; data?: unknown };
  const detail = data && JSON.stringify(data) !== '{}' ? ` ${JSON.stringify(data)}` : '';
  const message = redact(messageOf(error) + detail, secrets).slice(0, 4000);
  if (typeof code !== 'number') return { kind: 'process', message };
  const named = namedSchema.safeParse(data).data;
  return providerFailure(message, code, named?.errorKind ?? named?.codexErrorInfo);
}

import { redact } from '#main/system/secrets/redact.ts';
import { messageOf } from '#shared/errors.ts';
import { kindOfStatus, type ProviderFailure } from '../gateway/failure.ts';
import { resetTimeIn } from '../gateway/reset-time.ts';

/** Why a turn failed, judged from the provider's answers and the protocol's errors, never from a file or a tool's output. */
export interface AgentFailure extends Omit<ProviderFailure, 'kind'> {
  /** `runaway`: its sandbox went past a limit on memory, processes or disk. */
  kind: ProviderFailure['kind'] | 'process' | 'runaway' | 'cut_short' | 'repetition';
}

type Kind = AgentFailure['kind'];

// An agent under [agents.NAME] has no gateway, so its words are all that there is to go by.

// Providers report an account with no credit as a 429 or a 400, and waiting does not help.
const outOfCredit = /insufficient[ _](quota|credit|balance)|credit balance/i;
// Google says this of a rate limit too, and then names itself or a time to come back.
const quotaSpent = /^(?!.*(google|gemini|RESOURCE_EXHAUSTED|retry|try again)).*check your plan and billing/is;

const wordedKinds: [Kind, RegExp][] = [
  [
    'rate_limit',
    /\b429\b|rate[ _-]?limit|(usage|hour|weekly) limit|hit your limit|too many requests|quota|regain access/i,
  ],
  ['login', /\b401\b|unauthori[sz]ed|authenticat|api[ _-]?key|invalid_grant|refresh[ _]token|token refresh/i],
  [
    'outage',
    /(status|error|HTTP):? 5\d\d\b|overloaded|at capacity|high demand|unavailable|fetch failed|(cannot|unable to) connect|connection (error|reset|closed|refused)|stream disconnected|ECONN|ETIMEDOUT|EAI_AGAIN/i,
  ],
];

function kindOf(message: string, code: number): Kind {
  if (outOfCredit.test(message) || quotaSpent.test(message)) return 'billing';
  // ACP's code for "authentication required".
  if (code === -32000) return 'login';
  return kindOfStatus(code) ?? wordedKinds.find(([, words]) => words.test(message))?.[0] ?? 'provider';
}

/** `error` is what a request to the agent threw: its JSON-RPC error, or the loss of its process. */
export function classify(error: unknown, secrets: readonly string[]): AgentFailure {
  const { code, data } = (error ?? {}) as { code?: unknown; data?: unknown };
  const detail = data && JSON.stringify(data) !== '{}' ? ` ${JSON.stringify(data)}` : '';
  const message = redact(messageOf(error) + detail, secrets).slice(0, 4000);
  if (typeof code !== 'number') return { kind: 'process', message };
  const kind = kindOf(message, code);
  return { kind, message, ...(kind === 'rate_limit' && { retryAt: resetTimeIn(message, Date.now()) }) };
}

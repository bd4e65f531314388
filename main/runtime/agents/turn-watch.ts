import type * as acp from '@agentclientprotocol/sdk';
import type { Spend } from '#shared/ledger/rows.ts';
import { formatDuration } from '#shared/text.ts';
import type { GatewayEvent } from '../gateway/gateway.ts';
import type { Allowance } from '../gateway/meter.ts';
import type { AgentFailure } from './failure.ts';
import { ModelWatch } from './model-watch.ts';
import type { AgentProfile } from './profile.ts';
import { ToolCalls } from './repetition.ts';
import { ReportedSpend } from './reported-spend.ts';

type Watched = Pick<AgentProfile, 'endsInError' | 'builtIn' | 'gateway'>;

const mostOwnRetries = 3;
const longestOwnWaitMs = 30_000;
const longestSilenceMs = 10 * 60_000;
const silenceAfterSleepMs = 60_000;
const tickMs = 500;

/** True for a failure that the agent's own retries cannot outlast. The director waits instead, so that the wait shows in the ledger and a fallback can take over. */
export function endsTurn({
  failure: { kind, retryAt = 0 },
  metered,
}: Extract<GatewayEvent, { kind: 'failed' }>): boolean {
  if (!metered) return false;
  return kind === 'login' || kind === 'billing' || kind === 'unpriced' || retryAt - Date.now() > longestOwnWaitMs;
}

/** Follows one turn's events, and its gateway's. It says when the turn should be cut off, and why. */
export class TurnWatch implements Disposable {
  readonly #profile: Watched;
  readonly #allowance: Allowance;
  readonly #controller = new AbortController();
  readonly #calls = new ToolCalls();
  readonly #model = new ModelWatch();
  readonly #timer = setInterval(() => this.#tick(), tickMs);
  readonly #reported: ReportedSpend;
  #retries = 0;
  /** The provider's latest failure, until it answers again. */
  #cause: AgentFailure | null = null;
  #errorText: string | null = null;
  #verdict: AgentFailure | null = null;
  #refused = false;
  #wasOverspent = false;
  #slept = false;
  #silentMs = 0;
  #toolMs = 0;

  constructor(profile: Watched, allowance: Allowance, usdBefore: number) {
    this.#profile = profile;
    this.#allowance = allowance;
    this.#reported = new ReportedSpend(usdBefore);
  }

  get cut(): AbortSignal {
    return this.#controller.signal;
  }

  /** False while the agent is only waiting for its provider to recover. */
  get working(): boolean {
    return this.#retries === 0 || this.#cause === null;
  }

  /** How long the agent has worked without sending an event. */
  get silentMs(): number {
    return this.working ? this.#silentMs : 0;
  }

  get waitingOn(): string | undefined {
    return this.#calls.waitingOn;
  }

  /** The time for which a tool call was open. */
  get toolMs(): number {
    return this.#toolMs;
  }

  get toolsUsed(): number {
    return this.#model.toolsUsed;
  }

  get overspent(): boolean {
    if (this.#profile.gateway) return this.#refused;
    const { usd, tokens } = this.reportedSpend();
    return (usd ?? 0) >= this.#allowance.usd || (tokens ?? 0) >= this.#allowance.tokens;
  }

  reportedSpend(finalTokens?: number): Spend {
    return this.#reported.total(finalTokens);
  }

  /** The turn's failure, given the error that it ended with, if any. */
  failure(thrown: AgentFailure | null): AgentFailure | null {
    if (this.#verdict) return this.#verdict;
    const said = this.#errorText === null ? null : this.#errorText.trim() || 'The turn failed.';
    const failure: AgentFailure | null = thrown ?? (said ? { kind: 'provider', message: said } : null);
    if (!failure || !this.#profile.gateway) return failure;
    // An agent may exit over a refused login, and for no other failure of its provider's.
    if (failure.kind === 'process' && this.#cause?.kind !== 'login') return failure;
    // What the gateway saw outranks the agent's words. It saw every answer, so without a cause no login is to blame.
    return this.#cause ?? { kind: failure.kind === 'outage' ? 'outage' : 'provider', message: failure.message };
  }

  see(update: acp.SessionUpdate): void {
    this.#reported.see(update);
    if (this.#profile.endsInError?.(update)) {
      this.#errorText ??= '';
    } else if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
      this.#showsLife();
      const repetition = this.#calls.add(update);
      const broken = this.#model.see(update);
      if (update.sessionUpdate === 'tool_call' && this.overspent) this.#end(null);
      else if (broken) this.#end(broken);
      else if (repetition) this.#end({ kind: 'repetition', message: repetition });
    } else if (update.sessionUpdate === 'agent_message_chunk' || update.sessionUpdate === 'agent_thought_chunk') {
      this.#silentMs = 0;
      // Some agents announce their own retries as thoughts.
      if (update.sessionUpdate === 'agent_message_chunk') this.#retries = 0;
      if (this.#errorText !== null && update.content.type === 'text')
        this.#errorText = (this.#errorText + update.content.text).slice(0, 4000);
    }
  }

  hear(event: GatewayEvent): void {
    this.#silentMs = 0;
    const hopeless = this.#model.hear(event);
    if (hopeless) {
      this.#end(hopeless);
    } else if (event.kind === 'exhausted') {
      this.#refused = true;
      this.#end(null);
    } else if (event.kind === 'answered') {
      // Not yet the end of a run of failures, since a stream can begin and then carry an error.
      this.#cause = null;
    } else if (endsTurn(event)) {
      this.#end(event.failure);
    } else {
      this.#cause = event.failure;
      if (
        event.metered &&
        !['provider', 'context', 'malformed'].includes(event.failure.kind) &&
        ++this.#retries > mostOwnRetries
      )
        this.#end(event.failure);
    }
  }

  /** A connection rarely survives sleep, and often nothing tells the agent so. */
  wake(): void {
    this.#slept = true;
    this.#silentMs = 0;
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
  }

  #showsLife(): void {
    this.#silentMs = this.#retries = 0;
    if (this.waitingOn === undefined) this.#slept = false;
  }

  #tick(): void {
    // Not at once: spend is often the last thing that a finished turn reports, and that turn's reply should count.
    if (this.#wasOverspent) this.#end(null);
    this.#wasOverspent = this.overspent;
    this.#silentMs = this.waitingOn === undefined ? this.#silentMs + tickMs : 0;
    if (this.waitingOn !== undefined) this.#toolMs += tickMs;
    // Only the built-in agents are known to report every tool call, so another's silence may be work.
    const silenceLimitMs = this.#slept ? silenceAfterSleepMs : this.#profile.builtIn ? longestSilenceMs : Infinity;
    if (this.#silentMs < silenceLimitMs) return;
    const when = this.#slept ? ' after this computer woke' : '';
    this.#end({ kind: 'outage', message: `The model sent nothing for ${formatDuration(silenceLimitMs)}${when}.` });
  }

  #end(verdict: AgentFailure | null): void {
    if (this.cut.aborted) return;
    this.#verdict = verdict;
    clearInterval(this.#timer);
    this.#controller.abort();
  }
}

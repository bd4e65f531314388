import type * as acp from '@agentclientprotocol/sdk';
import { setTimeout as delay } from 'node:timers/promises';
import type { Spend } from '#shared/ledger/rows.ts';
import { formatDuration } from '#shared/text.ts';
import { providerFailure, type AgentFailure } from './failure.ts';
import type { AgentEvent, AgentProfile, Sign } from './profile.ts';
import { ToolCalls } from './repetition.ts';

/** What a turn may spend before it is stopped. */
export interface Allowance {
  usd: number;
  tokens: number;
}

const mostOwnRetries = 3;
const longestOwnWaitMs = 30_000;
const longestSilenceMs = 10 * 60_000;
const silenceAfterSleepMs = 60_000;
const tickMs = 500;

/** Follows one turn's events. It counts the spend, and says when the turn should be cut off, and why. */
export class TurnWatch implements Disposable {
  readonly #profile: Pick<AgentProfile, 'readSign' | 'builtIn'>;
  readonly #allowance: Allowance;
  readonly #controller = new AbortController();
  readonly #calls = new ToolCalls();
  readonly #timer = setInterval(() => this.#tick(), tickMs);
  /** The agent reports cost as a conversation's running total, and tokens as the size of its latest request. */
  readonly #totals = { usdBefore: 0, usd: null as number | null, earlier: 0, latest: 0, toolSince: false };
  #itemised: Allowance | null = null;
  #retries = 0;
  #cause: AgentFailure | null = null;
  #errorText: string | null = null;
  #verdict: AgentFailure | null = null;
  #busy = false;
  #wasOverspent = false;
  #slept = false;
  #silentMs = 0;

  constructor(profile: Pick<AgentProfile, 'readSign' | 'builtIn'>, allowance: Allowance, usdBefore: number) {
    this.#profile = profile;
    this.#allowance = allowance;
    this.#totals.usdBefore = usdBefore;
  }

  get cut(): AbortSignal {
    return this.#controller.signal;
  }

  /** False while the agent is only waiting for its provider to recover. */
  get working(): boolean {
    return this.#retries === 0;
  }

  /** How long the agent has worked without sending an event. */
  get silentMs(): number {
    return this.working ? this.#silentMs : 0;
  }

  get waitingOn(): string | undefined {
    return this.#calls.waitingOn;
  }

  get overspent(): boolean {
    const { usd, tokens } = this.spend();
    return (usd ?? 0) >= this.#allowance.usd || (tokens ?? 0) >= this.#allowance.tokens;
  }

  /** `reportedTokens` is the agent's own figure for a turn that it finished. */
  spend(reportedTokens?: number): Spend {
    if (this.#itemised) return { ...this.#itemised };
    const { usd, usdBefore, earlier, latest } = this.#totals;
    return {
      usd: usd === null ? null : Math.max(0, usd - usdBefore),
      tokens: reportedTokens || earlier + latest || null,
    };
  }

  /** The turn's failure, given the error that it ended with, if any. */
  failure(thrown: AgentFailure | null): AgentFailure | null {
    if (this.#verdict) return this.#verdict;
    const said = this.#errorText === null ? null : providerFailure(this.#errorText.trim() || 'The turn failed.');
    const failure = thrown ?? said;
    const cause = this.#cause;
    if (!failure || !cause || (failure.kind !== 'provider' && failure.kind !== cause.kind)) return failure;
    return { ...failure, kind: cause.kind, retryAt: cause.retryAt ?? failure.retryAt };
  }

  see(event: AgentEvent): void {
    const sign = this.#profile.readSign?.(event);
    if (sign) this.#heed(sign);
    else if (event.from === 'update') this.#follow(event.update);
  }

  /** A connection rarely survives sleep, and often nothing tells the agent so. */
  wake(): void {
    this.#slept = true;
    this.#silentMs = 0;
  }

  /** Gives events that travel apart from the answer a moment to catch up with it. */
  async drain(): Promise<void> {
    clearInterval(this.#timer);
    for (let waited = 0; this.#busy && waited < 1000; waited += 10) await delay(10);
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
  }

  #heed(sign: Sign): void {
    if (sign.kind === 'spent') {
      const { usd, tokens } = this.#itemised ?? { usd: 0, tokens: 0 };
      this.#itemised = { usd: usd + sign.usd, tokens: tokens + sign.tokens };
      this.#showsLife();
    } else if (sign.kind === 'failed') {
      this.#errorText ??= '';
    } else if (sign.kind === 'cause' || sign.kind === 'retrying') {
      const { failure } = sign;
      this.#cause = failure;
      if (sign.kind === 'cause') return;
      this.#silentMs = 0;
      // The turn ends and the director waits instead, so the wait shows in the ledger and a fallback can take over.
      if (++this.#retries > mostOwnRetries || (failure.retryAt ?? 0) - Date.now() > longestOwnWaitMs)
        this.#end(failure);
    } else {
      this.#busy = sign.kind === 'busy';
    }
  }

  #follow(update: acp.SessionUpdate): void {
    const totals = this.#totals;
    if (update.sessionUpdate === 'usage_update') {
      if (update.cost?.currency === 'USD') totals.usd = update.cost.amount;
      // One request can be reported more than once, but a tool call always lies between two requests.
      if (totals.toolSince) totals.earlier += totals.latest;
      Object.assign(totals, { latest: update.used, toolSince: false });
    } else if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
      this.#showsLife();
      totals.toolSince ||= update.sessionUpdate === 'tool_call';
      const repetition = this.#calls.add(update);
      if (update.sessionUpdate === 'tool_call' && this.overspent) this.#end(null);
      else if (repetition) this.#end({ kind: 'repetition', message: repetition });
    } else if (update.sessionUpdate === 'agent_message_chunk' || update.sessionUpdate === 'agent_thought_chunk') {
      this.#silentMs = this.#retries = 0;
      if (this.#errorText !== null && update.content.type === 'text')
        this.#errorText = (this.#errorText + update.content.text).slice(0, 4000);
    }
  }

  #showsLife(): void {
    this.#silentMs = this.#retries = 0;
    this.#cause = null;
    if (this.waitingOn === undefined) this.#slept = false;
  }

  #tick(): void {
    // Not at once: spend is often the last thing that a finished turn reports, and that turn's reply should count.
    if (this.#wasOverspent) this.#end(null);
    this.#wasOverspent = this.overspent;
    this.#silentMs = this.waitingOn === undefined ? this.#silentMs + tickMs : 0;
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

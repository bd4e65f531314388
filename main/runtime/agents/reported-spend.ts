import type * as acp from '@agentclientprotocol/sdk';
import type { Spend } from '#shared/ledger/rows.ts';

/**
 * One turn's spend, by the word of an agent that has no gateway. It reports cost as a conversation's running total, and
 * tokens as the size of its latest request.
 */
export class ReportedSpend {
  readonly #usdBefore: number;
  #usd: number | null = null;
  #earlier = 0;
  #latest = 0;
  #toolSince = false;

  constructor(usdBefore: number) {
    this.#usdBefore = usdBefore;
  }

  see(update: acp.SessionUpdate): void {
    this.#toolSince ||= update.sessionUpdate === 'tool_call';
    if (update.sessionUpdate !== 'usage_update') return;
    if (update.cost?.currency === 'USD') this.#usd = update.cost.amount;
    // One request can be reported more than once, but a tool call always lies between two requests.
    if (this.#toolSince) this.#earlier += this.#latest;
    this.#latest = update.used;
    this.#toolSince = false;
  }

  /** `finalTokens` is the agent's figure for a turn that it finished. */
  total(finalTokens?: number): Spend {
    return {
      usd: this.#usd === null ? null : Math.max(0, this.#usd - this.#usdBefore),
      tokens: finalTokens || this.#earlier + this.#latest || null,
    };
  }
}

import type { Spend } from '#shared/ledger/rows.ts';

/** What may still be spent. */
export interface Allowance {
  usd: number;
  tokens: number;
}

export const unlimited: Allowance = { usd: Infinity, tokens: Infinity };

/** What an agent has spent since its spend was last taken. It outlives the agent's processes, so nothing is lost between turns. */
export class Meter {
  allowance = unlimited;
  #spent: Spend = { usd: null, tokens: null };

  get spent(): Spend {
    return this.#spent;
  }

  get exhausted(): boolean {
    const { usd, tokens } = this.#spent;
    return (usd ?? 0) >= this.allowance.usd || (tokens ?? 0) >= this.allowance.tokens;
  }

  /** `usd` is null for a model with no price. */
  add(tokens: number, usd: number | null): void {
    const before = this.#spent;
    this.#spent = { tokens: (before.tokens ?? 0) + tokens, usd: usd === null ? before.usd : (before.usd ?? 0) + usd };
  }

  take(): Spend {
    const spent = this.#spent;
    const { usd, tokens } = this.allowance;
    this.allowance = { usd: usd - (spent.usd ?? 0), tokens: tokens - (spent.tokens ?? 0) };
    this.#spent = { usd: null, tokens: null };
    return spent;
  }
}

import type { Allowance } from '#main/runtime/gateway/meter.ts';
import type { Spend } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { plural } from '#shared/text.ts';

export function hoursLeftMs({ settings, elapsedMs, budgetFrom }: CampaignState): number {
  return settings.limits.hours * 3_600_000 - (elapsedMs - budgetFrom.elapsedMs);
}

function spent({ spend, budgetFrom }: CampaignState): Allowance {
  return { usd: (spend.usd ?? 0) - budgetFrom.usd, tokens: (spend.tokens ?? 0) - budgetFrom.tokens };
}

function allowanceLeft(state: CampaignState): Allowance {
  const { usd = Infinity, tokens = Infinity } = state.settings.limits;
  const used = spent(state);
  return { usd: usd - used.usd, tokens: tokens - used.tokens };
}

/** The dollars and tokens of a campaign, with what its lanes' turns have spent that the ledger does not show yet. */
export class SharedBudget {
  readonly #state: CampaignState;
  readonly #unrecorded = new Map<number, () => Spend>();

  constructor(state: CampaignState) {
    this.#state = state;
  }

  get isSpent(): boolean {
    const { usd, tokens } = this.#left();
    return usd <= 0 || tokens <= 0;
  }

  /** What a lane's turn may spend. It shrinks as the other lanes spend. */
  allowanceOf(lane: number): Allowance {
    const left = (): Allowance => this.#left(lane);
    return {
      get usd() {
        return left().usd;
      },
      get tokens() {
        return left().tokens;
      },
    };
  }

  count(lane: number, spend: () => Spend): void {
    this.#unrecorded.set(lane, spend);
  }

  forget(lane: number): void {
    this.#unrecorded.delete(lane);
  }

  #left(except?: number): Allowance {
    const left = allowanceLeft(this.#state);
    for (const [lane, spend] of this.#unrecorded) {
      if (lane === except) continue;
      left.usd -= spend().usd ?? 0;
      left.tokens -= spend().tokens ?? 0;
    }
    return left;
  }
}

export function budgetProblem(state: CampaignState): string | null {
  const { hours, usd = Infinity, tokens = Infinity } = state.settings.limits;
  const { usd: spentUsd, tokens: spentTokens } = spent(state);
  if (spentUsd >= usd) return `It has spent $${spentUsd.toFixed(2)}, and the limit is $${usd.toFixed(2)}.`;
  if (spentTokens >= tokens)
    return `It has used ${plural(spentTokens, 'token')}, and the limit is ${tokens.toLocaleString('en')}.`;
  return hoursLeftMs(state) <= 0 ? `It has reached its limit of ${plural(hours, 'hour')}.` : null;
}

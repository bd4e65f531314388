import type { Allowance } from '#main/runtime/gateway/meter.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { plural } from '#shared/text.ts';

export function hoursLeftMs({ settings, elapsedMs, budgetFrom }: CampaignState): number {
  return settings.limits.hours * 3_600_000 - (elapsedMs - budgetFrom.elapsedMs);
}

function spent({ spend, budgetFrom }: CampaignState): Allowance {
  return { usd: (spend.usd ?? 0) - budgetFrom.usd, tokens: (spend.tokens ?? 0) - budgetFrom.tokens };
}

export function allowanceLeft(state: CampaignState): Allowance {
  const { usd = Infinity, tokens = Infinity } = state.settings.limits;
  const used = spent(state);
  return { usd: usd - used.usd, tokens: tokens - used.tokens };
}

export function budgetProblem(state: CampaignState): string | null {
  const { hours, usd = Infinity, tokens = Infinity } = state.settings.limits;
  const { usd: spentUsd, tokens: spentTokens } = spent(state);
  if (spentUsd >= usd) return `It has spent $${spentUsd.toFixed(2)}, and the limit is $${usd.toFixed(2)}.`;
  if (spentTokens >= tokens)
    return `It has used ${plural(spentTokens, 'token')}, and the limit is ${tokens.toLocaleString('en')}.`;
  return hoursLeftMs(state) <= 0 ? `It has reached its limit of ${plural(hours, 'hour')}.` : null;
}

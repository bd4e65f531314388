import type { CampaignState } from '#shared/ledger/state.ts';
import { plural } from '#shared/text.ts';

export function hoursLeftMs({ settings, elapsedMs, budgetFrom }: CampaignState): number {
  return settings.limits.hours * 3_600_000 - (elapsedMs - budgetFrom.elapsedMs);
}

export function budgetProblem(state: CampaignState): string | null {
  const { hours, usd = Infinity, tokens = Infinity } = state.settings.limits;
  const spentUsd = (state.spend.usd ?? 0) - state.budgetFrom.usd;
  const spentTokens = (state.spend.tokens ?? 0) - state.budgetFrom.tokens;
  if (spentUsd >= usd) return `It has spent $${spentUsd.toFixed(2)}, and the limit is $${usd.toFixed(2)}.`;
  if (spentTokens >= tokens)
    return `It has used ${plural(spentTokens, 'token')}, and the limit is ${tokens.toLocaleString('en')}.`;
  return hoursLeftMs(state) <= 0 ? `It has reached its limit of ${plural(hours, 'hour')}.` : null;
}

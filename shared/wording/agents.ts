import type { CampaignState } from '../ledger/state.ts';
import type { Settings } from '../schemas/settings.ts';
import { spendWords } from './campaign.ts';
import type { AgentRecord } from '../agents/rows.ts';

type Limits = Settings['limits'];

/** Says so when a limit in dollars cannot stop this agent. */
export function dollarWarning({ name, dollars }: AgentRecord, { usd, tokens }: Limits): string | null {
  if (usd === undefined || dollars) return null;
  const limit = `the limit of $${usd.toFixed(2)}`;
  const remedy = tokens === undefined ? ' Set `tokens` under [limits] to cap it.' : '';
  return dollars === false
    ? `${name} reports no dollars here, so ${limit} cannot stop it.${remedy}`
    : `If ${name} reports no dollars, ${limit} cannot stop it.${remedy}`;
}

/** Completes a sentence that ends in "with". */
export function agentWords(agent: AgentRecord, limits: Limits | null): string {
  const { name, model, payer } = agent;
  const warning = limits && dollarWarning(agent, limits);
  return `${name}${model ? ` on ${model}` : ''}. Who pays: ${payer}.${warning ? ` ${warning}` : ''}`;
}

/** What a campaign spent, and what its limit in dollars could not see. It has no full stop. */
export function spendReport({ spend, settings, unpricedAgents }: CampaignState): string {
  const { usd } = settings.limits;
  if (unpricedAgents.length === 0 || (usd === undefined && !spend.usd)) return spendWords(spend);
  const missed = usd === undefined ? 'that sum' : `the limit of $${usd.toFixed(2)}`;
  return `${spendWords(spend)}. ${unpricedAgents.join(' and ')} reported no dollars, so ${missed} did not cover that work`;
}

export const toolCallAdvice =
  'Choose a model that can call tools. On a local server, check that its chat template supports them.';

export const contextAdvice =
  'The model’s context is too small for this work. Give its server a larger one, 32,768 tokens or more, and set `context` under its [providers] table in config.toml to the same size. Or choose another model.';

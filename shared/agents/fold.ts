import type { Row } from '../ledger/rows.ts';
import type { CampaignState } from '../ledger/state.ts';

export function foldAgents(state: CampaignState, row: Row): void {
  if (row.type === 'agent_switched') state.agent = row.agent;
  if (row.type === 'slept') state.elapsedMs = Math.max(0, state.elapsedMs - row.ms);
  if (row.type !== 'turn_ended' || row.spend.usd) return;
  const { name, dollars } = state.agent;
  // Its model is free.
  if (dollars && row.spend.usd === 0) return;
  const worked = row.outcome === 'done' || (!dollars && !!row.spend.tokens);
  if (worked && !state.unpricedAgents.includes(name)) state.unpricedAgents.push(name);
}

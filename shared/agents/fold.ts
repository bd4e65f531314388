import type { Lane } from '../ledger/lane.ts';
import type { Row } from '../ledger/rows.ts';
import type { CampaignState } from '../ledger/state.ts';

export function foldAgents(state: CampaignState, lane: Lane, row: Row): void {
  if (row.type === 'agent_switched') (lane.id === 0 ? state : lane).agent = row.agent;
  if (row.type === 'slept') state.elapsedMs = Math.max(0, state.elapsedMs - row.ms);
  if (row.type !== 'turn_ended' || row.spend.usd) return;
  const { name, dollars } = (lane.open?.type === 'turn_started' ? lane.open.agent : null) ?? lane.agent ?? state.agent;
  // Its model is free.
  if (dollars && row.spend.usd === 0) return;
  const worked = row.outcome === 'done' || (!dollars && !!row.spend.tokens);
  if (worked && !state.unpricedAgents.includes(name)) state.unpricedAgents.push(name);
}

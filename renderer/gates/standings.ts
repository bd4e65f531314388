import type { Row } from '#shared/ledger/rows.ts';
import { campaignSubject, type CampaignState, type Status } from '#shared/ledger/state.ts';
import type { Gate } from '#shared/schemas/pack.ts';

export type Standing = Row<'receipt'>['verdict'] | 'running' | 'waiting' | 'stale' | 'open' | 'unneeded';

export interface GateStanding {
  gate: Gate;
  standing: Standing;
  receipt: Row<'receipt'> | undefined;
}

export function gateStandings(state: CampaignState, status: Status): GateStanding[] {
  const { start, receipts, waitingAt, head, commits } = state;
  const [{ open }] = state.lanes;
  const latest = new Map(receipts.map((receipt) => [receipt.gate, receipt]));
  const finished = status === 'ready' || status === 'merged';
  const standingOf = ({ name, added_in }: Gate, inFirstPhase: boolean): Standing => {
    const receipt = latest.get(name);
    if (status === 'running' && open?.type === 'gate_started' && open.gate === name) return 'running';
    if (status === 'waiting' && waitingAt === name) return 'waiting';
    if (name === 'merge') return status === 'merged' ? 'pass' : status === 'ready' ? 'waiting' : 'open';
    if (!receipt) return !added_in && (finished || (inFirstPhase && commits.length > 0)) ? 'unneeded' : 'open';
    // A verdict on the whole branch says nothing about the commits made since.
    const outdated = !inFirstPhase && receipt.subject === campaignSubject && receipt.tree !== head.tree;
    return outdated && !finished ? 'stale' : receipt.verdict;
  };
  return start.pack.phases.flatMap(({ gates }, index) =>
    gates.map((gate) => ({ gate, standing: standingOf(gate, index === 0), receipt: latest.get(gate.name) })),
  );
}

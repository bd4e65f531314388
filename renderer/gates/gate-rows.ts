import { leftToMerge } from '#shared/ledger/merges.ts';
import type { Row } from '#shared/ledger/rows.ts';
import { campaignSubject, type CampaignState, type Status } from '#shared/ledger/state.ts';
import { lastFailedMerge } from '#shared/policy/review.ts';
import type { Gate } from '#shared/schemas/pack.ts';

export type GateStatus =
  Row<'receipt'>['verdict'] | 'running' | 'waiting' | 'stale' | 'open' | 'unneeded' | 'uncaught' | 'untried';

export interface GateRow {
  gate: Gate;
  status: GateStatus;
  receipt: Row<'receipt'> | undefined;
}

export function gateRows(state: CampaignState, campaignStatus: Status): GateRow[] {
  const { start, receipts, waitingAt, head, commits } = state;
  const running = state.lanes.flatMap(({ open }) => (open?.type === 'gate_started' ? open.gate : []));
  const latest = new Map(receipts.map((receipt) => [receipt.gate, receipt]));
  const failedMerge = lastFailedMerge(state);
  if (failedMerge) latest.set('merge', failedMerge);
  const finished = campaignStatus === 'ready' || campaignStatus === 'merged';
  const statusOf = ({ name, added_in }: Gate, inFirstPhase: boolean): GateStatus => {
    const receipt = latest.get(name);
    if (campaignStatus === 'running' && running.includes(name)) return 'running';
    if (campaignStatus === 'waiting' && waitingAt === name) return 'waiting';
    if (name === 'merge' && failedMerge) return failedMerge.verdict;
    if (name === 'merge' && leftToMerge(state).length > 0 && finished) return 'waiting';
    if (name === 'merge') return campaignStatus === 'merged' ? 'pass' : campaignStatus === 'ready' ? 'waiting' : 'open';
    // Some tasks get no mutants, and uncaught ones fail no step.
    if (name === 'mutants' && receipt)
      return ({ pass: 'pass', fail: 'uncaught', none: 'untried' } as const)[receipt.verdict];
    if (name === 'mutants' && commits.length > 0) return 'unneeded';
    if (!receipt) return !added_in && (finished || (inFirstPhase && commits.length > 0)) ? 'unneeded' : 'open';
    // A verdict on the whole branch says nothing about the commits made since.
    const outdated = !inFirstPhase && receipt.subject === campaignSubject && receipt.tree !== head.tree;
    return outdated && !finished ? 'stale' : receipt.verdict;
  };
  return start.pack.phases.flatMap(({ gates }, index) =>
    gates.map((gate) => ({ gate, status: statusOf(gate, index === 0), receipt: latest.get(gate.name) })),
  );
}

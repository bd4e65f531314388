import { hasHadTurn } from '#shared/ledger/lane.ts';
import type { Row } from '#shared/ledger/rows.ts';
import { campaignSubject, type LaneState } from '#shared/ledger/state.ts';
import { lastLines } from '#shared/text.ts';
import { giveUp, type Action } from './mode.ts';

/**
 * The next step in passing a phase's gates on the branch as it stands, or null once all have passed.
 * It leaves out the pack's task gates, and those in `except`, which the mode sees to itself.
 */
export function passPhase(
  state: LaneState,
  phase: string,
  options: { except?: string[]; anyTree?: boolean; onFailure(receipt: Row<'receipt'>): Action },
): Action | null {
  const gates = state.start.pack.phases.find(({ name }) => name === phase)?.gates ?? [];
  const except = [...state.start.pack.task_gates, ...(options.except ?? [])];
  for (const { name } of gates.filter((gate) => !except.includes(gate.name))) {
    const receipt = state.verdicts[name];
    if (!receipt || !(options.anyTree || receipt.tree === state.head.tree))
      return { kind: 'gate', gate: name, subject: campaignSubject };
    if (receipt.verdict !== 'pass') return options.onFailure(receipt);
  }
  return null;
}

/** For a gate that fails before the work. Refusing forgets a campaign, which is right only while it holds nothing. */
export function refuseOrGiveUp(state: LaneState, { reason, tail, facts }: Row<'receipt'>): Action {
  const message = `${reason}\n${lastLines(tail, 30)}`.trim();
  const code = facts.no_test_command ? 'no_test_command' : 'red_baseline';
  return hasHadTurn(state) ? giveUp('environment', message) : { kind: 'refuse', problem: { code, message } };
}

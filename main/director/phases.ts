import type { Row } from '#shared/ledger/rows.ts';
import { campaignSubject, type CampaignState } from '#shared/ledger/state.ts';
import type { Action } from './mode.ts';

/**
 * The next step in passing a phase's gates on the branch as it stands, or null once all have passed.
 * `except` names the gates that the mode sees to itself, task by task.
 */
export function passPhase(
  state: CampaignState,
  phase: string,
  options: { except?: string[]; anyTree?: boolean; onFailure(receipt: Row<'receipt'>): Action },
): Action | null {
  const gates = state.start.pack.phases.find(({ name }) => name === phase)?.gates ?? [];
  for (const { name } of gates.filter((gate) => !options.except?.includes(gate.name))) {
    const receipt = state.verdicts[name];
    if (!receipt || !(options.anyTree || receipt.tree === state.head.tree))
      return { kind: 'gate', gate: name, subject: campaignSubject };
    if (receipt.verdict !== 'pass') return options.onFailure(receipt);
  }
  return null;
}

import { rmSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { Mode } from '#main/engine/director/mode.ts';
import { recordEnding } from '#main/engine/director/record-ending.ts';
import { stoppedFlag } from '#main/system/store/campaign-files.ts';
import type { Ledger } from '#main/system/store/ledger.ts';
import { toProblem } from '#shared/errors.ts';
import type { Entry } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { resumed } from '#shared/policy/failcount.ts';
import { recordStop } from './control.ts';

// What a ledger is told between joining the queue and leaving it. A campaign leaves it by being resumed.

// A runner that is killed tells nobody, so the queue has to be looked at.
const lookMs = 500;

/** Puts an earlier campaign in the queue. Whatever comes of that, it has been forgiven for giving up. */
export function requeue(ledger: Ledger, entry: Entry<'queued'>): void {
  const { status, failcount, workedMs, start } = ledger.state;
  ledger.append({
    ...entry,
    failcount: resumed(failcount, status === 'gave_up' ? 'giving_up' : 'interruption', workedMs),
  });
  rmSync(stoppedFlag(start.repo, start.name), { force: true });
}

/** False if the campaign was stopped first. */
export async function waitForSlot(ledger: Ledger, hasSlot: () => boolean, stop: AbortSignal): Promise<boolean> {
  while (!stop.aborted && !hasSlot()) await delay(lookMs, undefined, { signal: stop }).catch(() => {});
  if (stop.aborted) recordStop(ledger);
  return !stop.aborted;
}

/** Whoever queued the campaign has long gone, so the ledger has to say why it could not go on. */
export function recordFailedStart(ledger: Ledger, mode: Mode, error: unknown): void {
  const { state } = ledger;
  const problem = toProblem(error);
  if (problem.code === 'bug') console.error(error);
  // The machine's trouble passes, and then the campaign can be resumed.
  if (holdsNothing(state) && problem.code !== 'environment') return ledger.append({ type: 'refused', ...problem });
  const ending = { status: 'gave_up', signal: 'environment', reason: problem.message } as const;
  recordEnding({ mode, ledger }, ending, state.settled);
}

function holdsNothing({ lastTurn, open }: CampaignState): boolean {
  return lastTurn === null && open === null;
}

import { setTimeout as delay } from 'node:timers/promises';
import type { Mode } from '#main/engine/director/mode.ts';
import { recordEnding } from '#main/engine/director/record-ending.ts';
import { withShortPaths } from '#main/system/store/home-paths.ts';
import type { Ledger } from '#main/system/store/ledger.ts';
import { toProblem } from '#shared/errors.ts';
import type { CampaignState } from '#shared/ledger/state.ts';

// A runner that is killed tells nobody, so the queue has to be polled.
const pollMs = 500;

/** Throws if the campaign is stopped first. */
export async function waitForSlot(hasSlot: () => boolean, stop: AbortSignal): Promise<void> {
  while (!hasSlot()) await delay(pollMs, undefined, { signal: stop });
  stop.throwIfAborted();
}

/** Whoever queued the campaign has long gone, so the ledger has to say why it could not go on. */
export function recordFailedStart(ledger: Ledger, mode: Mode, error: unknown): void {
  const { state } = ledger;
  const problem = toProblem(error);
  if (problem.code === 'bug') console.error(error);
  // The machine's trouble passes, and then the campaign can be resumed.
  if (holdsNothing(state) && problem.code !== 'environment')
    return ledger.append({ type: 'refused', code: problem.code, ...withShortPaths(problem) });
  const { message: reason, panel, button } = problem;
  const ending = { status: 'gave_up', signal: 'environment', reason, panel, button } as const;
  recordEnding({ mode, ledger }, ending, state.lanes[0].settled);
}

function holdsNothing({ lanes }: CampaignState): boolean {
  return lanes.every(({ lastTurn, open }) => lastTurn === null && open === null);
}

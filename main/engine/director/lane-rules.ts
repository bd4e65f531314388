import { experimentInHand } from '#shared/autoresearch/state.ts';
import { isAtWork, type Lane } from '#shared/ledger/lane.ts';
import type { LaneState } from '#shared/ledger/state.ts';

// How lanes keep out of each other's way. All of it is read from the ledger, so a resume has nothing to rebuild.

export function otherLanes({ lanes, lane }: LaneState): Lane[] {
  return lanes.filter(({ id }) => id !== lane.id);
}

/** New work goes to the first idle lane, so work that cannot overlap never opens a second workspace. */
export function mayTakeWork({ lanes, lane, settings }: LaneState): boolean {
  return lane.id < (settings.lanes ?? 1) && lanes.every((it) => it.id >= lane.id || isAtWork(it));
}

/** One lane at a time is on its way to a commit, so that the tip which it is judged on is the tip which it joins. */
export function isBranchTaken(state: LaneState): boolean {
  return otherLanes(state).some(
    (lane) => lane.cursor?.joining || experimentInHand(state.research, lane)?.judged?.verdict === 'keep',
  );
}

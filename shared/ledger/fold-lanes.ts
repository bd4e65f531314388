import { freshFailcount } from '../policy/failcount.ts';
import { isAtWork, type Lane } from './lane.ts';
import type { Row } from './rows.ts';
import { changesCommands, type CampaignState } from './state.ts';

/** Folds what a row means for the lanes beside its own. It comes first, while the state still has the old tip. */
export function foldLanes(state: CampaignState, lane: Lane, row: Row): void {
  const others = state.lanes.filter((it) => it !== lane);
  switch (row.type) {
    case 'committed':
    case 'branch_changed':
      for (const it of others) it.base ??= { head: state.head, reference: state.reference };
      break;
    case 'rebased':
      delete lane.base;
      lane.rebased = lane.result = row;
      lane.tree = row.tree;
      lane.nextReference = null;
      break;
    case 'lane_opened':
      for (const it of others) if (it.workspace === row.workspace && it.id > 0) it.workspace = '';
      lane.opened = true;
      if (!row.lost) break;
      lane.open = lane.result = lane.cursor = null;
      delete lane.base;
      break;
    case 'resumed':
      for (const it of others) {
        it.opened = false;
        delete it.agent;
        if (state.status === 'gave_up') it.failcount = freshFailcount(it.workedMs);
      }
      if (changesCommands(state, row)) for (const it of state.lanes) forgetResults(it);
      break;
    case 'ended':
      for (const it of state.lanes.filter(({ id, opened }) => id === 0 || opened)) {
        it.settled = row.settled;
        it.opened = false;
      }
      break;
    default:
  }
}

/** The new commands are run on the tip alone, so a task that is behind has to go there before it can be judged. */
function forgetResults(lane: Lane): void {
  lane.nextReference = null;
  if (!lane.base) return;
  lane.base.reference = null;
  if (!lane.cursor || lane.cursor.next === 'park') return;
  lane.cursor = { ...lane.cursor, next: 'rebase', joining: undefined };
  lane.result = null;
}

/** A lane that holds nothing is always at the branch's tip. */
export function followTip({ lanes, head }: CampaignState): void {
  for (const lane of lanes) {
    if (isAtWork(lane)) continue;
    delete lane.rebased;
    if (lane.tree !== lane.base?.head.tree) continue;
    delete lane.base;
    lane.tree = head.tree;
    // Its files are still those of the old tip, and must not be taken for a person's edit.
    lane.settled = false;
  }
}

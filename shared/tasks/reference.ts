import type { Lane } from '../ledger/lane.ts';
import type { Row } from '../ledger/rows.ts';
import { changesCommands, type CampaignState } from '../ledger/state.ts';

/** Keeps the commands and test results of the last commit, which the next piece of work is compared with. */
export function foldReference(state: CampaignState, lane: Lane, row: Row): void {
  switch (row.type) {
    case 'receipt': {
      const { commands } = row.facts;
      if (row.verdict !== 'pass' || !commands) break;
      const reference = { commands, results: row.tests?.results ?? null };
      if (row.gate === 'green') lane.nextReference = reference;
      if (row.gate !== 'baseline') break;
      state.reference = reference;
      state.baselineMs = row.duration_ms;
      break;
    }
    case 'turn_started':
      lane.nextReference = null;
      break;
    case 'committed':
    case 'tasks_finished':
      if (!lane.base) state.reference = lane.nextReference ?? state.reference;
      lane.nextReference = null;
      break;
    case 'resumed':
      if (!changesCommands(state, row)) break;
      state.reference = lane.nextReference = null;
      delete state.verdicts.baseline;
      break;
    default:
  }
}

import { isAside, isAtWork, type Lane } from './lane.ts';
import type { Row, Spend } from './rows.ts';
import { campaignSubject, mergeSubject, spendOf, type CampaignState } from './state.ts';

export function isMergeGate(row: Row): boolean {
  const isGate =
    row.type === 'gate_started' || row.type === 'job_started' || row.type === 'slurm_job' || row.type === 'receipt';
  return isGate && row.subject === mergeSubject;
}

/** Folds the rows that the director writes as it performs an action. */
export function foldActions(state: CampaignState, lane: Lane, row: Row): void {
  // Judging a merge must not make an interrupted campaign forget the turn or the commit that a resume has to finish.
  if (isMergeGate(row) && lane.open && lane.open.type !== 'gate_started') {
    if (row.type === 'receipt') state.receipts.push(row);
    return;
  }
  switch (row.type) {
    case 'turn_started':
    case 'gate_started':
    case 'commit_intended':
    case 'paused':
      lane.open = row;
      break;
    case 'job_started':
      lane.job = row;
      break;
    case 'turn_ended':
      endTurn(state, lane, row);
      break;
    case 'turn_skipped':
      lane.open = null;
      lane.result = row;
      break;
    case 'receipt':
      state.receipts.push(row);
      lane.open = null;
      if (row.subject === campaignSubject) state.verdicts[row.gate] = row;
      else if (row.subject !== mergeSubject) lane.result = row;
      break;
    case 'committed':
      state.head = { commit: row.commit, tree: row.tree };
      state.baseCommit = lane.incoming?.commit ?? state.baseCommit;
      state.commits.push({
        commit: row.commit,
        tree: row.tree,
        subject: row.subject,
        base: state.baseCommit,
        doubts: row.doubts,
      });
      lane.open = null;
      putAway(lane, row);
      break;
    case 'parked':
      putAway(lane, row);
      break;
    case 'resumed':
    case 'lane_opened':
      lane.workspace = row.workspace;
      lane.tree = row.tree;
      lane.settled = false;
      // A turn or a gate is run again from its start. A commit is finished, since its hash is on record.
      if (lane.open?.type !== 'commit_intended') lane.open = null;
      break;
    case 'hint':
      state.hints.push(row);
      break;
    case 'host_blocked':
      state.blockedHosts.push(row.host);
      break;
    default:
  }
}

function endTurn(state: CampaignState, lane: Lane, row: Row<'turn_ended'>): void {
  if (row.outcome === 'done' || row.outcome === 'stalled') {
    // A second opinion is not shown the hints, so they wait for the next turn of work.
    if (row.step !== 'review' && !isAside(row)) retireHints(state, lane, lane.open?.seq ?? row.seq);
    lane.result = row;
  }
  lane.open = null;
  state.spend = addSpend(state.spend, row.spend);
  state.spendByTask[row.task] = addSpend(spendOf(state, row.task), row.spend);
  if (isAside(row)) return;
  lane.lastTurn = row;
  if (row.tools_used !== undefined) lane.toolsUsed = (lane.toolsUsed ?? 0) + row.tools_used;
  lane.tree = row.tree;
  lane.workedMs += row.worked_ms;
}

/** A hint stays until every lane that is at work has been given it. */
function retireHints(state: CampaignState, lane: Lane, startedAt: number): void {
  lane.hintedTo = startedAt;
  const listeners = [lane, ...state.lanes.filter(isAtWork)];
  state.hints = state.hints.filter(({ seq }) => listeners.some(({ hintedTo }) => seq > hintedTo));
}

function putAway(lane: Lane, row: Row<'committed' | 'parked'>): void {
  lane.result = row;
  lane.tree = row.tree;
  lane.incoming = undefined;
}

export function addSpend(total: Spend, more: Spend): Spend {
  const add = (a: number | null, b: number | null): number | null =>
    a === null && b === null ? null : (a ?? 0) + (b ?? 0);
  return { usd: add(total.usd, more.usd), tokens: add(total.tokens, more.tokens) };
}

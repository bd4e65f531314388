import { foldAgents } from '../agents/fold.ts';
import { emptyResearch, foldResearch } from '../autoresearch/state.ts';
import { foldForge, noForge } from '../forge/state.ts';
import { foldReference } from '../tasks/reference.ts';
import { foldTasks, noTasks } from '../tasks/state.ts';
import { foldActions, isMergeGate } from './actions.ts';
import { foldByHand } from './by-hand.ts';
import { foldJobs } from './fold-jobs.ts';
import { foldLanes, followTip } from './fold-lanes.ts';
import { laneOf, newLane } from './lane.ts';
import { foldMerges } from './merges.ts';
import type { Row } from './rows.ts';
import type { CampaignState } from './state.ts';
import { foldQueue, foldStatus } from './status.ts';

export function initialState(start: Row<'started'>): CampaignState {
  const { workspace, tree, agent, settings } = start;
  return {
    start,
    agent,
    settings,
    seq: start.seq,
    updatedAt: start.at,
    status: 'running',
    signal: null,
    reason: '',
    advice: { message: '' },
    report: null,
    refusal: null,
    waitingAt: null,
    head: { commit: start.base_commit, tree },
    baseCommit: start.base_commit,
    commits: [],
    receipts: [],
    verdicts: {},
    reference: null,
    baselineMs: 0,
    lanes: [newLane(0, workspace, tree)],
    hints: [],
    elapsedMs: 0,
    spend: { usd: null, tokens: null },
    spendByTask: {},
    unpricedAgents: [],
    budgetFrom: { elapsedMs: 0, usd: 0, tokens: 0 },
    blockedHosts: [],
    merge: null,
    forge: noForge(),
    work: noTasks(),
    research: emptyResearch(tree),
  };
}

/** Applies one row in place, so that the cost of a row does not grow with the ledger. It decides nothing. */
export function fold(state: CampaignState, row: Row): void {
  if (state.status === 'running' && !mayFollowDeath(row)) {
    state.elapsedMs += Math.max(0, Date.parse(row.at) - Date.parse(state.updatedAt));
  }
  state.seq = row.seq;
  state.updatedAt = row.at;
  const lane = laneOf(state, row);
  lane.failcount = row.failcount ?? lane.failcount;
  foldQueue(state, row);
  foldLanes(state, lane, row);
  foldResearch(state, lane, row);
  foldAgents(state, lane, row);
  foldTasks(state, lane, row);
  foldReference(state, lane, row);
  foldActions(state, lane, row);
  foldJobs(state, lane, row);
  foldByHand(state, lane, row);
  foldMerges(state, row);
  foldForge(state, row);
  followTip(state);
  foldStatus(state, row);
}

/** These rows can follow a runner's death, so the gap before one is not counted as running time. */
export function mayFollowDeath(row: Row): boolean {
  const byAPerson = [
    'queued',
    'resumed',
    'hint',
    'discarded',
    'tasks_added',
    'branch_changed',
    'moved',
    'merge_intended',
    'merged',
    'merge_abandoned',
    'push_intended',
    'branch_shared',
    'pull_request_seen',
  ];
  // Only a runner that is alive puts its workspace in order as it stops.
  const stoppedFromOutside = row.type === 'ended' && row.status === 'stopped' && !row.settled;
  return byAPerson.includes(row.type) || isMergeGate(row) || stoppedFromOutside;
}

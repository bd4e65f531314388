import type { BranchCommit, Row, Signal } from './rows.ts';
import { needsAttention, type CampaignState, type Status } from './state.ts';

// A branch can be merged in parts: through one task, and the rest later. Each merge can be undone, the newest first.

export interface Merge {
  intent: Row<'merge_intended'>;
  done: boolean;
  statusBefore: Status;
  signalBefore: Signal | null;
  /** The merge of the part before this one. */
  earlier: Merge | null;
}

export function foldMerges(state: CampaignState, row: Row): void {
  const { merge, status, signal } = state;
  if (row.type === 'merge_intended')
    state.merge = { intent: row, done: false, statusBefore: status, signalBefore: signal, earlier: merge };
  if (row.type === 'merged') {
    state.status = 'merged';
    state.signal = null;
    // With no merge under way, a person has merged the whole branch by hand.
    state.merge = merge && !merge.done ? { ...merge, done: true } : null;
  }
  if (row.type === 'merge_abandoned') {
    state.merge = merge?.earlier ?? null;
    // A campaign that has gone on since its merge stays where it has got to.
    if (merge?.done && status !== 'merged') return;
    // A merge by hand has no intent, and is noticed only for a campaign that was ready.
    state.status = merge?.statusBefore ?? 'ready';
    state.signal = merge?.signalBefore ?? null;
  }
  if (row.type === 'tasks_added') {
    const work = statusOfWork(state);
    state.status = work.status;
    state.signal = work.signal;
  }
}

/** How the campaign stood before Belay merged it. */
export function statusOfWork({ status, signal, merge }: CampaignState): Pick<CampaignState, 'status' | 'signal'> {
  let work = { status, signal };
  for (let it = merge; it && work.status === 'merged'; it = it.earlier)
    work = { status: it.statusBefore, signal: it.signalBefore };
  return work;
}

/** The newest of Belay's merges that has landed. */
export function landedMerge({ merge }: CampaignState): Row<'merge_intended'> | undefined {
  return (merge?.done ? merge : merge?.earlier)?.intent;
}

/** The commits that a merge has left on the branch. Empty before any merge, and after one of the whole branch, here or on the forge. */
export function leftToMerge(state: CampaignState): BranchCommit[] {
  const tip = landedMerge(state)?.tip;
  return tip && !state.forge.landed
    ? state.commits.slice(state.commits.findIndex(({ commit }) => commit === tip) + 1)
    : [];
}

/** The commits that a merge could still take. */
export function unmergedCommits(state: CampaignState): BranchCommit[] {
  return landedMerge(state) || state.status === 'merged' ? leftToMerge(state) : state.commits;
}

/** All of it has been merged or dropped, so there is nothing to comment on or to merge. */
export function isClosed(state: CampaignState): boolean {
  return state.status === 'discarded' || (state.status === 'merged' && leftToMerge(state).length === 0);
}

/** It is at rest, with work that a person can still merge, publish or send back. */
export function awaitsReview(state: CampaignState, status = state.status): boolean {
  return needsAttention(status) || (status === 'merged' && !isClosed(state));
}

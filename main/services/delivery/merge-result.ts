import { mergeTree, type MergedTree } from '#main/system/git/merge-tree.ts';
import { editTree, encodePath, readBlob, withFileOf, writeBlob, writeCommit } from '#main/system/git/objects.ts';
import { mergeBase, resolveRef, treeOf } from '#main/system/git/refs.ts';
import { commitIdentity, resolveBase } from '#main/system/git/repository.ts';
import { BelayError } from '#shared/errors.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { committedWork } from '#shared/policy/review.ts';
import { isTicked } from '#shared/tasks/state.ts';
import { retick, taskKey, type PlanTicks } from './plan-ticks.ts';

export interface MergeResult extends MergedTree {
  baseCommit: string;
  tip: string;
  plan: PlanTicks | null;
}

/** The last commit that a merge through this task takes. */
export function tipThrough(state: CampaignState, through: string | undefined): string {
  const { head, start } = state;
  if (through === undefined) return head.commit;
  const committed = committedWork(state);
  const tip = committed.find(({ id }) => id === through)?.commit;
  if (tip) return tip;
  throw new BelayError(
    'usage',
    `Task ${through} of ${start.id} has no commit. --through takes one of: ${committed.map(({ id }) => id).join(', ') || 'none'}.`,
  );
}

export function planTicks({ work: { track, tasks }, commits }: CampaignState, tip: string): PlanTicks | null {
  const taken = commits.slice(0, commits.findIndex(({ commit }) => commit === tip) + 1).map(({ commit }) => commit);
  const ticked = tasks.filter((task) => isTicked(task) && task.commit && taken.includes(task.commit));
  if (!track?.inRepository) return null;
  const ids = new Set(ticked.map(({ id }) => id));
  return {
    path: track.path,
    tasks: track.tasks.flatMap(({ id }, index) => (ids.has(id) ? taskKey(track.tasks, index) : [])),
  };
}

/** What merging into the base, as that is now, would give. It writes objects only. */
export async function computeMerge(state: CampaignState, tip: string): Promise<MergeResult> {
  const { repo, base, branch, base_commit: startedFrom } = state.start;
  const { commit: baseCommit } = await resolveBase(repo, base);
  const plan = planTicks(state, tip);
  const fork = await mergeBase(repo, baseCommit, tip);
  if (!fork) throw new BelayError('conflict', `${base} no longer shares any history with ${branch}.`);
  if (fork === tip) throw new BelayError('wrong_state', `${base} already holds this work.`);
  const [then, now] = plan
    ? await Promise.all([startedFrom, baseCommit].map((commit) => resolveRef(repo, `${commit}:${plan.path}`)))
    : [];
  if (!plan || then === now) return { ...(await mergeTree(repo, baseCommit, tip)), baseCommit, tip, plan };

  // The user has committed their own version of the plan. To avoid a conflict, theirs is kept and ticked.
  const unticked = await writeCommit(repo, {
    tree: await treeOf(repo, await withFileOf(repo, tip, plan.path, fork)),
    parents: [tip],
    message: 'Leave the plan to the base',
    identity: await commitIdentity(repo),
  });
  const merged = await mergeTree(repo, baseCommit, unticked);
  const theirs = now ? await readBlob(repo, now) : null;
  const hash = theirs && (await writeBlob(repo, retick(theirs, plan)));
  const edits = hash && hash !== now ? [{ mode: '100644', hash, rawPath: encodePath(plan.path) }] : [];
  return { ...merged, tree: await editTree(repo, merged.tree, edits), baseCommit, tip, plan };
}

import { BelayError } from '#shared/errors.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { mergeTree, type MergedTree } from '../git/merge-tree.ts';
import { editTree, encodePath, readBlob, writeBlob, writeCommit } from '../git/objects.ts';
import { isAncestor, resolveRef, treeOf } from '../git/refs.ts';
import { commitIdentity, resolveBase } from '../git/repository.ts';
import { retick, type PlanTicks } from './plan-ticks.ts';

export interface MergeResult extends MergedTree {
  baseCommit: string;
  tip: string;
  plan: PlanTicks | null;
}

/** The last commit that a merge through this task takes. */
export function tipThrough({ autodev: { tasks }, head, start }: CampaignState, through: string | undefined): string {
  if (through === undefined) return head.commit;
  const committed = tasks.filter(({ commit }) => commit !== null);
  const tip = committed.find(({ id }) => id === through)?.commit;
  if (tip) return tip;
  throw new BelayError(
    'usage',
    `Task ${through} of ${start.id} has no commit. --through takes one of: ${committed.map(({ id }) => id).join(', ') || 'none'}.`,
  );
}

export function planTicks({ autodev: { track, tasks }, commits }: CampaignState, tip: string): PlanTicks | null {
  const taken = commits.slice(0, commits.findIndex(({ commit }) => commit === tip) + 1).map(({ commit }) => commit);
  const ticked = tasks.filter(
    ({ proof, commit }) => (proof === 'proven' || proof === 'checked') && commit && taken.includes(commit),
  );
  return track?.inRepository ? { path: track.path, titles: ticked.map(({ title }) => title) } : null;
}

/** What merging into the base, as that is now, would give. It writes objects only. */
export async function computeMerge(state: CampaignState, tip: string): Promise<MergeResult> {
  const {
    start: { repo, base },
    baseCommit: startedFrom,
  } = state;
  const { commit: baseCommit } = await resolveBase(repo, base);
  const plan = planTicks(state, tip);
  if (await isAncestor(repo, baseCommit, tip))
    return { tree: await treeOf(repo, tip), conflicts: [], baseCommit, tip, plan };
  const [then, now] = plan
    ? await Promise.all([startedFrom, baseCommit].map((commit) => resolveRef(repo, `${commit}:${plan.path}`)))
    : [];
  if (!plan || then === now) return { ...(await mergeTree(repo, baseCommit, tip)), baseCommit, tip, plan };

  // The user has committed their own version of the plan. Ticks are no reason for a conflict: theirs wins, and gets them.
  const withPlan = (tree: string, hash: string | null | undefined): Promise<string> =>
    editTree(repo, tree, [
      { mode: hash ? '100644' : '000000', hash: hash ?? '0'.repeat(tip.length), rawPath: encodePath(plan.path) },
    ]);
  const identity = await commitIdentity(repo);
  const agreeing = await writeCommit(repo, {
    tree: await withPlan(tip, now),
    parents: [tip],
    message: 'Take the base’s plan',
    identity,
  });
  const merged = await mergeTree(repo, baseCommit, agreeing);
  const theirs = now ? await readBlob(repo, now) : null;
  const tree = theirs ? await withPlan(merged.tree, await writeBlob(repo, retick(theirs, plan))) : merged.tree;
  return { ...merged, tree, baseCommit, tip, plan };
}

import { readCommits } from '#main/system/git/log.ts';
import { mergeTree, mergeTreeSince, scaffoldCommit, type MergedTree } from '#main/system/git/merge-tree.ts';
import { editTree, encodePath, readBlob, withFileOf, writeBlob, writeCommit } from '#main/system/git/objects.ts';
import { isAncestor, mergeBase, resolveRef, treeOf } from '#main/system/git/refs.ts';
import { commitIdentity } from '#main/system/git/repository.ts';
import type { CommitLine } from '#shared/api/review.ts';
import { BelayError } from '#shared/errors.ts';
import { landedMerge } from '#shared/ledger/merges.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { commitsUpTo } from '#shared/policy/review.ts';
import { isTicked } from '#shared/tasks/state.ts';
import { findBase, resolveTarget } from '../branch/target.ts';
import { retick, taskKey, type PlanTicks } from './plan-ticks.ts';

export interface MergeResult extends MergedTree {
  /** The branch that it merges into, and that branch's tip. */
  into: string;
  baseCommit: string;
  tip: string;
  plan: PlanTicks | null;
  /** Commits under the campaign's own that the base lacks. A plain merge would bring them in. */
  leftOut: CommitLine[];
}

export function planTicks(state: CampaignState, tip: string): PlanTicks | null {
  const { track, tasks } = state.work;
  const taken = commitsUpTo(state, tip).map(({ commit }) => commit);
  const ticked = tasks.filter((task) => isTicked(task) && task.commit && taken.includes(task.commit));
  if (!track?.inRepository) return null;
  const ids = new Set(ticked.map(({ id }) => id));
  return {
    path: track.path,
    tasks: track.tasks.flatMap(({ id }, index) => (ids.has(id) ? taskKey(track.tasks, index) : [])),
  };
}

/** What merging the campaign's own work into the base, or `into`, would give now. It writes objects only. */
export async function computeMerge(state: CampaignState, tip: string, into?: string): Promise<MergeResult> {
  const { repo, branch } = state.start;
  const { branch: base, commit: baseCommit } = await resolveTarget(state, into);
  const landed = landedMerge(state);
  if (landed) await requireSameTarget(state, base);
  const own = commitsUpTo(state, tip);
  const bases = [...new Set(own.map((it) => it.base))];
  const held = [baseCommit, ...(landed ? [landed.tip] : [])].map((commit) => `^${commit}`);
  const [dropped, fork] = await Promise.all([
    bases.every((it) => it === baseCommit) ? [] : readCommits(repo, [...bases, ...held]),
    withEarlierPart(state, baseCommit, tip).then((ours) => mergeBase(repo, ours, tip)),
  ]);
  if (fork === tip) throw new BelayError('wrong_state', `${base} already holds this work.`);
  const since = dropped.length > 0 ? own.at(-1)?.base : fork;
  if (!since) throw new BelayError('conflict', `${base} no longer shares any history with ${branch}.`);
  const merged = await mergeWork(state, { baseCommit, tip, since, replaying: dropped.length > 0 });
  const leftOut = dropped.map(({ commit, subject }) => ({ commit, subject }));
  return { ...merged, into: base, baseCommit, tip, plan: planTicks(state, tip), leftOut };
}

async function requireSameTarget(state: CampaignState, branch: string): Promise<void> {
  const first = (await findBase(state))?.branch;
  if (first && first !== branch)
    throw new BelayError(
      'wrong_state',
      `Part of ${state.start.branch} is in ${first} already. Merge the rest there too, or undo that merge first.`,
    );
}

/** After a squash or a rebase, git cannot tell that the base holds the part that was merged. This commit tells it. */
async function withEarlierPart(state: CampaignState, baseCommit: string, tip: string): Promise<string> {
  const { repo } = state.start;
  const landed = landedMerge(state);
  if (!landed || (await isAncestor(repo, landed.tip, baseCommit)) || (await isAncestor(repo, landed.commit, tip)))
    return baseCommit;
  return scaffoldCommit(repo, baseCommit, [baseCommit, landed.tip]);
}

interface Sides {
  baseCommit: string;
  tip: string;
  /** Where the branch left the base. */
  since: string;
  /** Only the changes after `since` are wanted, whatever else is in the branch's history. */
  replaying: boolean;
}

export async function mergeWork(
  state: CampaignState,
  { baseCommit, tip, since, replaying }: Sides,
): Promise<MergedTree> {
  const { repo, base_commit: startedFrom } = state.start;
  const merge = async (theirs: string): Promise<MergedTree> =>
    replaying
      ? mergeTreeSince(repo, since, baseCommit, theirs)
      : mergeTree(repo, await withEarlierPart(state, baseCommit, tip), theirs);
  const plan = planTicks(state, tip);
  const [then, now] = plan
    ? await Promise.all([startedFrom, baseCommit].map((commit) => resolveRef(repo, `${commit}:${plan.path}`)))
    : [];
  if (!plan || then === now || (await editedByHand(state, tip, plan.path))) return merge(tip);

  // The user has committed their own version of the plan. To avoid a conflict, theirs is kept and ticked.
  const unticked = await writeCommit(repo, {
    tree: await treeOf(repo, await withFileOf(repo, tip, plan.path, since)),
    parents: [tip],
    message: 'Leave the plan to the base',
    identity: await commitIdentity(repo),
  });
  const merged = await merge(unticked);
  const theirs = now ? await readBlob(repo, now) : null;
  const hash = theirs && (await writeBlob(repo, retick(theirs, plan)));
  const edits = hash && hash !== now ? [{ mode: '100644', hash, rawPath: encodePath(plan.path) }] : [];
  return { ...merged, tree: await editTree(repo, merged.tree, edits) };
}

/** Belay's ticks can be made again on the base's plan, and a person's edit cannot. */
async function editedByHand(state: CampaignState, tip: string, path: string): Promise<boolean> {
  const own = commitsUpTo(state, tip);
  for (const [index, { commit, base, byHand, replaces }] of own.entries()) {
    if (!byHand) continue;
    const before = replaces ?? own[index - 1]?.commit ?? base;
    const [now, ...others] = await Promise.all(
      [commit, before, base].map((it) => resolveRef(state.start.repo, `${it}:${path}`)),
    );
    if (!others.includes(now ?? null)) return true;
  }
  return false;
}

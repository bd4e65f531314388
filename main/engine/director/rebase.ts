import type { MergedTree } from '#main/system/git/merge-tree.ts';
import { limits } from '#shared/limits.ts';
import { bring, laneRef } from './commits.ts';
import type { Context } from './context.ts';

/** Records the lane's work as a change to the branch's tip. Its files follow before the lane's next action. */
export async function rebase({ ledger, workspace, home }: Context, parked?: string): Promise<void> {
  const { state } = ledger;
  const { git } = workspace;
  const { head: old, lane } = state;
  const { head: tip } = state.campaign;
  await bring(workspace, home, tip.commit, laneRef(state, 'tip'));
  const merges: MergedTree[] = [];
  if (lane.tree !== old.tree) merges.push(await git.merge(old.commit, tip.tree, lane.tree));
  // Parked work is gone if the workspace was deleted while the campaign ran.
  if (parked && (await home.git.has(parked))) {
    await bring(workspace, home, parked, laneRef(state, 'taken-up'));
    merges.push(await git.merge(`${parked}^`, merges[0]?.tree ?? tip.tree, parked));
  }
  const tree = merges.at(-1)?.tree ?? tip.tree;
  const [theirs, own] = await Promise.all([git.diff(old.tree, tip.tree), git.diff(old.tree, lane.tree)]);
  const paths = new Set(theirs.map(({ path }) => path));
  // The mode is asked again if another lane has committed meanwhile.
  if (state.campaign.head.commit !== tip.commit) return;
  git.addRef(laneRef(state, `turns/${state.seq}-rebased`), tree);
  ledger.append({
    type: 'rebased',
    onto: tip.commit,
    tree,
    conflicts: [...new Set(merges.flatMap(({ conflicts }) => conflicts))].slice(0, limits.pathsInRow),
    overlaps: own.some(({ path }) => paths.has(path)),
  });
}

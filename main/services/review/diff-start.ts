import { campaignRef } from '#main/engine/director/commits.ts';
import { mergeTreeSince, scaffoldCommit } from '#main/system/git/merge-tree.ts';
import { isAncestor, mergeBase, resolveRef, setRef } from '#main/system/git/refs.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { shortHash } from '#shared/text.ts';

/**
 * What to compare `to` with, to see only the branch's own work since `from`. If the branch took in more of the base in
 * between, that is `from` with the same merged in by git alone, conflict markers and all.
 */
export async function diffStart(state: CampaignState, from: string, to: string): Promise<string> {
  const { repo } = state.start;
  const baseOf = (tip: string): string | undefined => state.commits.find(({ commit }) => commit === tip)?.base;
  const base = baseOf(to) ?? state.baseCommit;
  if (!(await resolveRef(repo, from))) return base;
  if (baseOf(from) === base || (await isAncestor(repo, base, from))) return from;
  const since = baseOf(from) ?? (await mergeBase(repo, from, base));
  if (!since) return base;
  const { tree } = await mergeTreeSince(repo, since, base, from);
  const commit = await scaffoldCommit(repo, tree, [from, base]);
  // A comment on a removed line names this commit, so git must not prune it.
  await setRef(repo, campaignRef(state, `compared/${shortHash(commit)}`), commit);
  return commit;
}

import { holdsChanges } from '#main/system/git/merge-tree.ts';
import { isAncestor, resolveRef } from '#main/system/git/refs.ts';
import type { MergeCommits } from '#main/system/store/summary-cache.ts';
import type { Entry } from '#shared/ledger/rows.ts';
import type { Status } from '#shared/ledger/state.ts';

/** The row that would make a ledger agree with git about its merge, given the commit that the base is at. */
export async function correction(
  repo: string,
  base: string,
  status: Status,
  { commit, tip, base_commit, intended }: MergeCommits,
): Promise<Entry | null> {
  const held = (await isAncestor(repo, commit, base)) || (tip !== commit && (await isAncestor(repo, tip, base)));
  if (held) return status === 'merged' ? null : { type: 'merged', commit: intended ? commit : base };
  if (status !== 'merged') return intended ? { type: 'merge_abandoned', reason: 'The merge did not land.' } : null;
  // A rebase or an amended message rewrites the merge without undoing it.
  const rewritten = !(await resolveRef(repo, commit)) || (await holdsChanges(repo, base, base_commit, commit));
  return rewritten ? null : { type: 'merge_abandoned', reason: 'The merge was undone.' };
}

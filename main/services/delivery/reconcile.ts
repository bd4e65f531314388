import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { takeLease } from '#main/system/files/lease.ts';
import { holdsChanges } from '#main/system/git/merge-tree.ts';
import { isAncestor, resolveRef } from '#main/system/git/refs.ts';
import type { CampaignFiles } from '#main/system/store/campaign-files.ts';
import { readState } from '#main/system/store/campaigns.ts';
import { Ledger } from '#main/system/store/ledger.ts';
import { mergeCommitsOf, type MergeCommits } from '#main/system/store/summary-cache.ts';
import { BelayError } from '#shared/errors.ts';
import type { Entry } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { findBase } from '../branch/target.ts';
import { hasJournal, settleJournal } from './journal.ts';
import { landingLease } from './land-safely.ts';

/** Each part that is merged has its own, since each can be undone. */
export function planBackup({ state: { merge }, files }: Ledger): string {
  return join(files.folder, `plan-before-merge${merge?.earlier ? `-${merge.intent.seq}` : ''}.json`);
}

/** Makes the ledger agree with git about whether the branch is merged: after a kill, or a merge or reset by hand. */
export async function reconcileMerge(ledger: Ledger): Promise<void> {
  const { repo } = ledger.state.start;
  if (!existsSync(repo)) return;
  using lease = await takeLease(landingLease(repo), 30_000);
  if (!lease) throw new BelayError('checkout_busy', 'A merge is being written to this repository. Try again after it.');
  await settleJournal(repo);
  // One reset can take back several parts.
  for (let entry; (entry = await correctionOf(ledger.state));) ledger.append(entry);
}

/** The row that would make the ledger agree with git about the merge. Null if they agree already. */
async function correctionOf(state: CampaignState): Promise<Entry | null> {
  const { repo } = state.start;
  const commits = mergeCommitsOf(state);
  const base = commits && (await findBase(state))?.commit;
  if (!commits || !base) return null;
  const { commit, tip, intended, recorded, rest } = commits;
  if (rest && (await isAncestor(repo, rest, base))) return { type: 'merged', commit: base };
  const inBase = (await isAncestor(repo, commit, base)) || (tip !== commit && (await isAncestor(repo, tip, base)));
  if (inBase) return recorded ? null : { type: 'merged', commit: intended ? commit : base };
  if (!recorded) return intended ? { type: 'merge_abandoned', reason: 'The merge did not land.' } : null;
  return (await wasRewritten(repo, base, commits))
    ? null
    : { type: 'merge_abandoned', reason: 'The merge was undone.' };
}

/** A rebase or an amended message takes a merge's commit out of the base's history, without undoing the merge. */
export async function wasRewritten(
  repo: string,
  base: string,
  { commit, base_commit }: MergeCommits,
): Promise<boolean> {
  return !(await resolveRef(repo, commit)) || holdsChanges(repo, base, base_commit, commit);
}

/** For a reader: it takes the campaign's lease only when there is something to put right, and never fails over git. */
export async function reconcileIfIdle(files: CampaignFiles): Promise<void> {
  const state = readState(files);
  const { repo } = state.start;
  try {
    if (!existsSync(repo) || !(hasJournal(repo) || (await correctionOf(state)))) return;
    using ledger = await Ledger.open(files, 0);
    if (ledger) await reconcileMerge(ledger);
  } catch (error) {
    if (!(error instanceof BelayError)) throw error;
  }
}

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Campaign } from '#shared/campaign.ts';
import { BelayError } from '#shared/errors.ts';
import type { Entry } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { holdsChanges } from '../git/merge-tree.ts';
import { isAncestor, resolveRef } from '../git/refs.ts';
import { readState, readSummary } from '../store/campaigns.ts';
import { takeLease } from '../store/lease.ts';
import { Ledger } from '../store/ledger.ts';
import { campaignFiles, type CampaignFiles } from '../store/paths.ts';
import { hasJournal, settleJournal } from './journal.ts';
import { landingLease } from './land-safely.ts';

export const planBackup = (files: CampaignFiles): string => join(files.folder, 'plan-before-merge.json');

/** Makes the ledger agree with git about whether the branch is merged: after a kill, or a merge or reset by hand. */
export async function reconcileMerge(ledger: Ledger): Promise<void> {
  const { repo } = ledger.state.start;
  if (!existsSync(repo)) return;
  using lease = await takeLease(landingLease(repo), 30_000);
  if (!lease) throw new BelayError('checkout_busy', 'A merge is being written to this repository. Try again after it.');
  await settleJournal(repo);
  const entry = await correction(ledger.state);
  if (entry) ledger.append(entry);
}

async function correction({ merge, status, start, head }: CampaignState): Promise<Entry | null> {
  const { repo } = start;
  if (!merge && status !== 'ready' && status !== 'merged') return null;
  const base = await resolveRef(repo, `refs/heads/${start.base}`);
  if (!base) return null;
  const { commit, tip, base_commit } = merge?.intent ?? {
    commit: head.commit,
    tip: head.commit,
    base_commit: start.base_commit,
  };
  const held = (await isAncestor(repo, commit, base)) || (tip !== commit && (await isAncestor(repo, tip, base)));
  if (held) return status === 'merged' ? null : { type: 'merged', commit: merge ? commit : base };
  if (status !== 'merged') return merge && { type: 'merge_abandoned', reason: 'The merge did not land.' };
  // A rebase or an amended message rewrites the merge without undoing it.
  const rewritten = !(await resolveRef(repo, commit)) || (await holdsChanges(repo, base, base_commit, commit));
  return rewritten ? null : { type: 'merge_abandoned', reason: 'The merge was undone.' };
}

/** For a reader: it takes the campaign's lease only when there is something to put right, and never fails over git. */
export async function reconcileIfIdle(files: CampaignFiles): Promise<void> {
  const state = readState(files);
  const { repo } = state.start;
  try {
    if (!existsSync(repo) || !(hasJournal(repo) || (await correction(state)))) return;
    using ledger = await Ledger.open(files, 0);
    if (ledger) await reconcileMerge(ledger);
  } catch (error) {
    if (!(error instanceof BelayError)) throw error;
  }
}

/** The same campaigns, with the status that git gives them. */
export async function reconcileAll(campaigns: Campaign[]): Promise<Campaign[]> {
  const reconciled: Campaign[] = [];
  for (const campaign of campaigns) {
    const files = campaignFiles(dirname(campaign.ledger));
    if (!['running', 'discarded', 'refused'].includes(campaign.status)) await reconcileIfIdle(files);
    reconciled.push(readSummary(files));
  }
  return reconciled;
}

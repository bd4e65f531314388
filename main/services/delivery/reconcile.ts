import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { takeLease } from '#main/system/files/lease.ts';
import { resolveRef } from '#main/system/git/refs.ts';
import type { CampaignFiles } from '#main/system/store/campaign-files.ts';
import { readState } from '#main/system/store/campaigns.ts';
import { Ledger } from '#main/system/store/ledger.ts';
import { mergeCommitsOf } from '#main/system/store/summary-cache.ts';
import { BelayError } from '#shared/errors.ts';
import type { Entry } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { correction } from './correction.ts';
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
  const entry = await correctionOf(ledger.state);
  if (entry) ledger.append(entry);
}

async function correctionOf(state: CampaignState): Promise<Entry | null> {
  const { repo, base: branch } = state.start;
  const landmarks = mergeCommitsOf(state);
  const base = landmarks && (await resolveRef(repo, `refs/heads/${branch}`));
  return landmarks && base ? correction(repo, base, state.status, landmarks) : null;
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

import { existsSync, readFileSync, writeFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { CampaignState } from '#shared/ledger/state.ts';
import { checkoutOf } from '../git/checkout.ts';
import { isAncestor, resolveRef } from '../git/refs.ts';
import { takeLease } from '../store/lease.ts';
import { Ledger } from '../store/ledger.ts';
import type { CampaignFiles } from '../store/paths.ts';
import { landingLease } from './land-safely.ts';

export const planBackup = (files: CampaignFiles): string => join(files.folder, 'plan-before-merge');

/** Makes the ledger agree with git about whether the branch is merged: after a kill, or a merge or reset by hand. */
export async function reconcileMerge(ledger: Ledger): Promise<void> {
  const { merge, status, start, head } = ledger.state;
  if ((!merge && status !== 'ready') || !existsSync(start.repo)) return;
  using _settled = await takeLease(landingLease(start.repo), 30_000);
  const base = await resolveRef(start.repo, `refs/heads/${start.base}`);
  if (!base) return;
  if (!merge) {
    if (await isAncestor(start.repo, head.commit, base)) ledger.append({ type: 'merged', commit: base });
  } else if (merge.done) {
    // A rebase since then has rewritten the merge without undoing it, so only a step back counts.
    if (await isAncestor(start.repo, base, merge.intent.base_commit))
      ledger.append({ type: 'merge_abandoned', reason: 'The merge was undone.' });
  } else if (await isAncestor(start.repo, merge.intent.commit, base)) {
    await restorePlan(ledger.state, ledger.files);
    ledger.append({ type: 'merged', commit: merge.intent.commit });
  } else {
    await restorePlan(ledger.state, ledger.files);
    ledger.append({ type: 'merge_abandoned', reason: 'The merge did not land.' });
  }
}

/** Only a kill of the lander itself leaves the user's plan set aside. */
async function restorePlan({ start, autodev: { track } }: CampaignState, files: CampaignFiles): Promise<void> {
  const checkout = await checkoutOf(start.repo, start.base);
  if (!checkout || !track?.inRepository || !existsSync(planBackup(files))) return;
  const path = join(checkout, track.path);
  if (existsSync(path)) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, readFileSync(planBackup(files)));
}

export async function reconcileIfIdle(files: CampaignFiles): Promise<void> {
  using ledger = await Ledger.open(files, 0);
  if (ledger) await reconcileMerge(ledger);
}

import { existsSync, rmSync } from 'node:fs';
import { campaignRef } from '#main/engine/director/commits.ts';
import { checkoutOf } from '#main/system/git/checkout.ts';
import { deleteRef, resolveRef } from '#main/system/git/refs.ts';
import { stoppedFlag, type CampaignFiles } from '#main/system/store/campaign-files.ts';
import { BelayError } from '#shared/errors.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { fetchBranch } from '../branch/fetch.ts';
import { tryHandCommits } from '../branch/hand-commits.ts';
import { reconcileMerge } from '../delivery/reconcile.ts';
import { keepUncommitted } from '../delivery/uncommitted.ts';
import { cancelJobs, openIdle } from '../runner/control.ts';

/** Drops a campaign. Its work stays in the user's repository, under `refs/belay/<id>/`. */
export async function discardCampaign(files: CampaignFiles): Promise<void> {
  using ledger = await openIdle(files);
  await reconcileMerge(ledger);
  const { state } = ledger;
  const { id, repo, name } = state.start;
  if (state.status === 'discarded') return;
  if (state.status === 'merged') throw new BelayError('wrong_state', `${id} is merged. Undo the merge first.`);
  await cancelJobs(state);
  if (existsSync(repo)) await tryHandCommits(ledger);
  ledger.append({ type: 'discarded', ref: existsSync(repo) ? await keepWork(state, files) : null });
  rmSync(stoppedFlag(repo, name), { force: true });
}

async function keepWork(state: CampaignState, files: CampaignFiles): Promise<string | null> {
  const { repo, branch } = state.start;
  await fetchBranch(state, files).catch((error: unknown) => {
    // A campaign whose commits are lost must still be discarded, or its track could never be run again.
    if (!(error instanceof BelayError && error.code === 'wrong_state')) throw error;
  });
  await keepUncommitted(state, files);
  const ref = campaignRef(state, 'branch');
  const kept = await resolveRef(repo, ref);
  const onlyBelays = kept && !state.commits.some(({ byHand }) => byHand);
  if (onlyBelays && (await resolveRef(repo, `refs/heads/${branch}`)) === kept && !(await checkoutOf(repo, branch)))
    await deleteRef(repo, `refs/heads/${branch}`);
  return kept && ref;
}

import { writeFileSync as writeAtomically } from 'atomically';
import { modes } from '#main/engine/modes/index.ts';
import type { CampaignFiles } from '#main/system/store/campaign-files.ts';
import { BelayError } from '#shared/errors.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { limits } from '#shared/limits.ts';
import { listDrafted } from '../project/researches.ts';
import { approve, openIdle } from './control.ts';

/** Approves what a campaign waits with. `edit` replaces the agent's draft, and one that is refused changes nothing. */
export async function approveDraft(files: CampaignFiles, edit?: string): Promise<Campaign> {
  using ledger = await openIdle(files);
  const { state } = ledger;
  if (state.status === 'waiting') {
    if (Buffer.byteLength(edit ?? '') > limits.planBytes)
      throw new BelayError('bad_track', `That is more than the limit of ${limits.planBytes / 1024} KB. Shorten it.`);
    const changes = modes[state.start.mode].refresh(state, files, edit);
    if (edit !== undefined) writeAtomically(files.draft, edit);
    for (const entry of changes) ledger.append(entry);
    if (state.waitingAt === 'benchmark-approval') listDrafted(state);
  }
  approve(ledger);
  return ledger.summary();
}

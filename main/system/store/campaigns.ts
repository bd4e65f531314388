import type { CampaignList } from '#shared/api/campaigns.ts';
import { messageOf } from '#shared/errors.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import type { CampaignFiles } from './campaign-files.ts';
import { campaignsOf, listOf, withLiveness } from './campaign-folders.ts';
import { foldLedgerFile } from './ledger-reader.ts';
import { cachedDigest, cacheDigest, ledgerStamp, type Digest } from './summary-cache.ts';

/** Every campaign of one repository, or of all of them. */
export function listCampaigns(repo?: string): CampaignList {
  const all = campaignsOf(repo);
  const read = (files: CampaignFiles): Campaign | string => {
    try {
      return readSummary(files);
    } catch (error) {
      return messageOf(error);
    }
  };
  return listOf(all, all.map(read));
}

/** What the ledger says, whether or not its runner is alive. */
export function readDigest(files: CampaignFiles): Digest {
  // Taken first: a row that lands during the fold then makes the cache stale, and not wrong.
  const stamp = ledgerStamp(files);
  return cachedDigest(files, stamp) ?? cacheDigest(files, stamp, foldLedgerFile(files.ledger).state);
}

export function readSummary(files: CampaignFiles): Campaign {
  return withLiveness(files, () => readDigest(files).campaign);
}

/** A review asks for the same campaign again with every batch of files that scrolls into view. */
let lastFold: { key: string; state: CampaignState } | undefined;

/** The state is shared between callers, and is not to be changed. */
export function readState(files: CampaignFiles): CampaignState {
  return withLiveness(files, () => {
    const key = `${ledgerStamp(files)} ${files.ledger}`;
    if (lastFold?.key !== key) lastFold = { key, state: foldLedgerFile(files.ledger).state };
    return lastFold.state;
  });
}

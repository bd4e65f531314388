import { writeFileSync as writeAtomically } from 'atomically';
import { readFileSync, statSync } from 'node:fs';
import type { Campaign } from '#shared/campaign.ts';
import type { CampaignFiles } from './paths.ts';

// `state.json` saves a list from folding every ledger. It is disposable, so failing to read or write it is no error.

const shape = 1;

export function ledgerStamp(files: CampaignFiles): string {
  const { size, mtimeMs } = statSync(files.ledger);
  return `${shape}:${size}:${mtimeMs}`;
}

export function cachedSummary(files: CampaignFiles, stamp: string): Campaign | null {
  try {
    const cache = JSON.parse(readFileSync(files.state, 'utf8')) as { stamp: string; campaign: Campaign };
    return cache.stamp === stamp ? { ...cache.campaign, ledger: files.ledger } : null;
  } catch {
    return null;
  }
}

export function cacheSummary(files: CampaignFiles, stamp: string, campaign: Campaign): void {
  try {
    writeAtomically(files.state, JSON.stringify({ stamp, campaign }), { fsync: false, mode: 0o600, timeout: 0 });
  } catch {
    // The next reader folds the ledger instead.
  }
}

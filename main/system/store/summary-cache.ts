import { writeFileSync as writeAtomically } from 'atomically';
import { readFileSync, statSync, type Stats } from 'node:fs';
import type { CampaignState } from '#shared/ledger/state.ts';
import { summarize, type Campaign } from '#shared/ledger/summary.ts';
import type { CampaignFiles } from './campaign-files.ts';

// `state.json` saves a list from folding every ledger. It is disposable, so failing to read or write it is no error.

const shape = 2;

/** The commits by which git can tell whether a campaign is merged. */
export interface MergeCommits {
  commit: string;
  tip: string;
  base_commit: string;
  /** Belay has begun a merge. Otherwise, a person may have made one by hand. */
  intended: boolean;
}

export interface Digest {
  stamp: string;
  campaign: Campaign;
  landmarks: MergeCommits | null;
}

/** Null for a campaign that nobody can have merged. */
export function mergeCommitsOf({ merge, status, start, head }: CampaignState): MergeCommits | null {
  if (merge) {
    const { commit, tip, base_commit } = merge.intent;
    return { commit, tip, base_commit, intended: true };
  }
  // A research may end with nothing kept, and every base holds that.
  if ((status !== 'ready' && status !== 'merged') || head.commit === start.base_commit) return null;
  return { commit: head.commit, tip: head.commit, base_commit: start.base_commit, intended: false };
}

export const stampOf = ({ size, mtimeMs }: Stats): string => `${shape}:${size}:${mtimeMs}`;
export const ledgerStamp = (files: CampaignFiles): string => stampOf(statSync(files.ledger));

export function cachedDigest(files: CampaignFiles, stamp: string): Digest | null {
  const digest = readCache<Digest>(files.state);
  return digest?.stamp === stamp ? { ...digest, campaign: { ...digest.campaign, ledger: files.ledger } } : null;
}

export function cacheDigest(files: CampaignFiles, stamp: string, state: CampaignState): Digest {
  const digest = { stamp, campaign: summarize(state, files.ledger), landmarks: mergeCommitsOf(state) };
  writeCache(files.state, digest);
  return digest;
}

export function readCache<T>(path: string): T | null {
  try {
    return JSON.parse(readFileSync(path, 'utf8')) as T;
  } catch {
    return null;
  }
}

export function writeCache(path: string, value: unknown): void {
  try {
    writeAtomically(path, JSON.stringify(value), { fsync: false, mode: 0o600, timeout: 0 });
  } catch {
    // The next reader works it out again.
  }
}

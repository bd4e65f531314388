import { writeFileSync as writeAtomically } from 'atomically';
import { readFileSync, statSync, type Stats } from 'node:fs';
import { statusOfWork } from '#shared/ledger/merges.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { summarize, type Campaign } from '#shared/ledger/summary.ts';
import type { CampaignFiles } from './campaign-files.ts';

// `state.json` saves a list from folding every ledger. It is disposable, so failing to read or write it is no error.

/** Raised whenever the fields of `state.json` change, which makes every older one stale. */
const shape = 10;

/** The commits by which git can tell whether a campaign is merged. */
export interface MergeCommits {
  commit: string;
  tip: string;
  base_commit: string;
  /** Belay has begun a merge. Otherwise, a person may have made one by hand. */
  intended: boolean;
  /** The ledger says that it has landed. */
  recorded: boolean;
  /** The tip of a finished branch that was merged in part. A person may merge the rest by hand. */
  rest?: string;
}

export interface CachedSummary {
  /** Identifies the version of the ledger that this was made from. */
  stamp: string;
  campaign: Campaign;
  mergeCommits: MergeCommits | null;
  /** For a merge that a rebase has rewritten: a commit of the base branch that was found to contain its changes. */
  rewrittenIn?: string;
}

/** Null for a campaign that nobody can have merged, or that its forge did. */
export function mergeCommitsOf(state: CampaignState): MergeCommits | null {
  const { merge, status, start, head, forge } = state;
  if (forge.landed) return null;
  if (merge) {
    const { commit, tip, base_commit } = merge.intent;
    const hasRest = merge.done && tip !== head.commit && statusOfWork(state).status === 'ready';
    return { commit, tip, base_commit, intended: true, recorded: merge.done, rest: hasRest ? head.commit : undefined };
  }
  // A research can end with no commits. Its head is then the base's own commit, which would look merged.
  if ((status !== 'ready' && status !== 'merged') || head.commit === start.base_commit) return null;
  const recorded = status === 'merged';
  return { commit: head.commit, tip: head.commit, base_commit: start.base_commit, intended: false, recorded };
}

export const stampOf = ({ size, mtimeMs }: Stats): string => `${shape}:${size}:${mtimeMs}`;
export const ledgerStamp = (files: CampaignFiles): string => stampOf(statSync(files.ledger));

export function cachedSummary(files: CampaignFiles, stamp: string): CachedSummary | null {
  try {
    const cached = JSON.parse(readFileSync(files.state, 'utf8')) as CachedSummary;
    return cached.stamp === stamp ? { ...cached, campaign: { ...cached.campaign, ledger: files.ledger } } : null;
  } catch {
    return null;
  }
}

export function cacheSummary(files: CampaignFiles, stamp: string, state: CampaignState): CachedSummary {
  const summary = { stamp, campaign: summarize(state, files.ledger), mergeCommits: mergeCommitsOf(state) };
  writeCachedSummary(files, summary);
  return summary;
}

export function writeCachedSummary(files: CampaignFiles, summary: CachedSummary): void {
  try {
    writeAtomically(files.state, JSON.stringify(summary), { fsync: false, mode: 0o600, timeout: 0 });
  } catch {
    // The next reader works it out again.
  }
}

import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { searchHistory } from '#main/system/git/history.ts';
import { campaignFiles, type CampaignFiles } from '#main/system/store/campaign-files.ts';
import { listCampaigns, readRecordedSummary, readSummary } from '#main/system/store/campaigns.ts';
import { writeCachedSummary } from '#main/system/store/summary-cache.ts';
import type { CampaignList } from '#shared/api/campaigns.ts';
import { BelayError } from '#shared/errors.ts';
import { isActive } from '#shared/ledger/state.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { hasJournal } from '../delivery/journal.ts';

// A person can merge a campaign or undo its merge by hand, and a merge can be killed halfway. These functions correct
// the ledgers for that before they read them. Git is asked about all the campaigns of a base branch at once.

export async function currentCampaigns(repo?: string): Promise<CampaignList> {
  const list = listCampaigns(repo);
  return (await correctLedgers(list.campaigns)) ? listCampaigns(repo) : list;
}

export async function currentCampaign(files: CampaignFiles): Promise<Campaign> {
  await correctLedgers([readSummary(files)]);
  return readSummary(files);
}

const filesOf = ({ ledger }: Campaign): CampaignFiles => campaignFiles(dirname(ledger));

/** True if a ledger may have changed. */
async function correctLedgers(campaigns: Campaign[]): Promise<boolean> {
  const idle = campaigns.filter(({ status }) => !isActive(status) && status !== 'discarded' && status !== 'refused');
  const suspects: Campaign[] = [];
  for (const repo of [...new Set(idle.map((it) => it.repo))].filter(existsSync)) {
    const own = idle.filter((it) => it.repo === repo);
    // A journal means that a merge is being written, or was killed.
    if (hasJournal(repo)) suspects.push(...own);
    else
      for (const base of new Set(own.map((it) => it.base))) {
        const onBase = own.filter((it) => it.base === base);
        suspects.push(...(await disagreeingWithGit(repo, base, onBase).catch(ignoreGitFailure)));
      }
  }
  for (const campaign of suspects) await (await import('../delivery/reconcile.ts')).reconcileIfIdle(filesOf(campaign));
  return suspects.length > 0;
}

/** A repository that git cannot read is no reason not to list its campaigns. */
function ignoreGitFailure(error: unknown): Campaign[] {
  if (error instanceof BelayError) return [];
  throw error;
}

/** The campaigns whose ledgers say something else than git about whether they are merged into `base`. */
async function disagreeingWithGit(repo: string, base: string, campaigns: Campaign[]): Promise<Campaign[]> {
  const candidates = campaigns.flatMap((it) => {
    const summary = readRecordedSummary(filesOf(it));
    const { mergeCommits, rewrittenIn } = summary;
    if (!mergeCommits) return [];
    return { summary, mergeCommits, commits: [mergeCommits.commit, mergeCommits.tip, rewrittenIn ?? []].flat() };
  });
  const asked = candidates.flatMap(({ commits, mergeCommits }) => commits.concat(mergeCommits.rest ?? []));
  const history = asked.length > 0 && (await searchHistory(repo, base, asked));
  if (!history) return [];

  const found: Campaign[] = [];
  for (const { summary, mergeCommits, commits } of candidates) {
    const { campaign } = summary;
    const inBase = commits.some((commit) => history.contains.has(commit));
    if (mergeCommits.rest && history.contains.has(mergeCommits.rest)) found.push(campaign);
    else if (!mergeCommits.recorded) {
      if (inBase || mergeCommits.intended) found.push(campaign);
    } else if (!inBase) {
      // Recognising a rewritten merge is slow, and fails once its lines are edited again, so the answer is kept.
      const { wasRewritten } = await import('../delivery/reconcile.ts');
      if (await wasRewritten(repo, history.tip, mergeCommits))
        writeCachedSummary(filesOf(campaign), { ...summary, rewrittenIn: history.tip });
      else found.push(campaign);
    }
  }
  return found;
}

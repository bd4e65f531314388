import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { glance } from '#main/system/git/glance.ts';
import { campaignFiles, type CampaignFiles } from '#main/system/store/campaign-files.ts';
import { campaignsOf, listOf, withLiveness } from '#main/system/store/campaign-folders.ts';
import { projectFolder } from '#main/system/store/home.ts';
import { cachedDigest, ledgerStamp, readCache, writeCache, type Digest } from '#main/system/store/summary-cache.ts';
import type { CampaignList } from '#shared/api/campaigns.ts';
import { BelayError, messageOf } from '#shared/errors.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { journalPath } from '../delivery/journal-path.ts';

// Campaigns as they stand in git, for `status`. While nothing has changed, this parses no ledger, loads no schema, and
// asks git one question for each repository, however many campaigns it has.

/** For each campaign, the ledger and the base commit that were last seen to agree. */
type Agreements = Record<string, { stamp: string; base: string } | undefined>;

export async function currentCampaigns(repo?: string): Promise<CampaignList> {
  const all = campaignsOf(repo);
  const digests = await Promise.all(all.map((files) => digestOf(files).catch(() => null)));
  await reconcile(digests.filter((digest) => digest !== null));
  return listOf(all, await Promise.all(all.map((files, at) => summaryOf(files, digests[at]).catch(messageOf))));
}

export async function currentCampaign(files: CampaignFiles): Promise<Campaign> {
  const digest = await digestOf(files);
  await reconcile([digest]);
  return summaryOf(files, digest);
}

async function digestOf(files: CampaignFiles): Promise<Digest> {
  return cachedDigest(files, ledgerStamp(files)) ?? (await import('#main/system/store/campaigns.ts')).readDigest(files);
}

async function summaryOf(files: CampaignFiles, earlier?: Digest | null): Promise<Campaign> {
  const { campaign } = earlier?.stamp === ledgerStamp(files) ? earlier : await digestOf(files);
  // A runner that has gone may have written its last row meanwhile, which takes a second look.
  const isAsRecorded = withLiveness(files, () => campaign) === campaign;
  return isAsRecorded ? campaign : (await import('#main/system/store/campaigns.ts')).readSummary(files);
}

async function reconcile(digests: Digest[]): Promise<void> {
  const idle = digests.filter(
    ({ campaign }) => !['queued', 'running', 'discarded', 'refused'].includes(campaign.status),
  );
  for (const repo of new Set(idle.map(({ campaign }) => campaign.repo).filter(existsSync))) {
    const own = idle.filter(({ campaign }) => campaign.repo === repo);
    const suspects = existsSync(journalPath(repo)) ? own : await disagreeing(repo, own).catch(ignoreGit);
    for (const { campaign } of suspects)
      await (await import('../delivery/reconcile.ts')).reconcileIfIdle(campaignFiles(dirname(campaign.ledger)));
  }
}

/** A repository that git cannot read is no reason not to list its campaigns. */
function ignoreGit(error: unknown): Digest[] {
  if (error instanceof BelayError) return [];
  throw error;
}

/** The campaigns whose ledgers say something else than git about whether they are merged. */
async function disagreeing(repo: string, digests: Digest[]): Promise<Digest[]> {
  if (!digests.some(({ landmarks }) => landmarks)) return [];
  const tips = branchTips(repo);
  if (!tips) return digests;
  const path = join(projectFolder(repo), 'agreed.json');
  const before = readCache<Agreements>(path) ?? {};
  const fresh: Agreements = {};
  const answers = new Map<string, boolean>();
  const hasOnlyGrown = async (from: string, to: string): Promise<boolean> => {
    const grown =
      answers.get(from + to) ?? (await (await import('#main/system/git/refs.ts')).isAncestor(repo, from, to));
    answers.set(from + to, grown);
    return grown;
  };
  const found: Digest[] = [];
  for (const digest of digests) {
    const { campaign, landmarks, stamp } = digest;
    const base = tips.get(campaign.base);
    const agreedAt = before[campaign.id]?.stamp === stamp ? before[campaign.id]?.base : undefined;
    if (!landmarks || !base || agreedAt === base) continue;
    const { correction } = await import('../delivery/correction.ts');
    const stillMerged = campaign.status === 'merged' && agreedAt && (await hasOnlyGrown(agreedAt, base));
    if (stillMerged || !(await correction(repo, base, campaign.status, landmarks)))
      fresh[campaign.id] = { stamp, base };
    else found.push(digest);
  }
  if (Object.keys(fresh).length > 0) writeCache(path, { ...before, ...fresh });
  return found;
}

function branchTips(repo: string): Map<string, string> | null {
  const text = glance(repo, ['for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', 'refs/heads']);
  return text === null ? null : new Map(text.split('\n').map((line) => line.split(' ') as [string, string]));
}

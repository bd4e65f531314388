import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { CampaignList } from '#shared/api/campaigns.ts';
import { summarize, type Campaign } from '#shared/campaign.ts';
import { BelayError, messageOf } from '#shared/errors.ts';
import { isActive, type CampaignState, type Status } from '#shared/ledger/state.ts';
import { namesIn } from './files.ts';
import { isLeased } from './lease.ts';
import { foldLedger, readLedger } from './ledger-reader.ts';
import { campaignFiles, campaignsFolder, projectFolder, projectsFolder, type CampaignFiles } from './paths.ts';
import { cachedSummary, cacheSummary, ledgerStamp } from './summary-cache.ts';

export function allProjectFolders(): string[] {
  return namesIn(projectsFolder()).map((name) => join(projectsFolder(), name));
}

/** Every campaign of one repository, or of all of them. */
export function listCampaigns(repo?: string): CampaignList {
  const list: CampaignList = { campaigns: [], damaged: [] };
  for (const folder of (repo ? [projectFolder(repo)] : allProjectFolders()).map(campaignsFolder)) {
    for (const id of namesIn(folder)) {
      const files = campaignFiles(join(folder, id));
      try {
        if (existsSync(files.ledger)) list.campaigns.push(readSummary(files));
      } catch (error) {
        list.damaged.push({ id, ledger: files.ledger, message: messageOf(error) });
      }
    }
  }
  list.campaigns.sort((a, b) => b.started_at.localeCompare(a.started_at));
  return list;
}

function locate(id: string): CampaignFiles | undefined {
  const candidates = /^[\p{L}\p{N}_-]+$/u.test(id) ? allProjectFolders() : [];
  return candidates
    .map((project) => campaignFiles(join(campaignsFolder(project), id)))
    .find(({ ledger }) => existsSync(ledger));
}

export function campaignExists(id: string): boolean {
  return locate(id) !== undefined;
}

export function findCampaign(id: string): CampaignFiles {
  const files = locate(id);
  if (!files) throw new BelayError('unknown_campaign', `There is no campaign "${id}". \`belay status\` lists them.`);
  return files;
}

export function readSummary(files: CampaignFiles): Campaign {
  return withLiveness(files, () => {
    const stamp = ledgerStamp(files);
    const cached = cachedSummary(files, stamp);
    if (cached) return cached;
    const campaign = summarize(foldLedger(files.ledger, readLedger(files.ledger).rows), files.ledger);
    cacheSummary(files, stamp, campaign);
    return campaign;
  });
}

export function readState(files: CampaignFiles): CampaignState {
  return withLiveness(files, () => foldLedger(files.ledger, readLedger(files.ledger).rows));
}

function withLiveness<T extends { status: Status }>(files: CampaignFiles, read: () => T): T {
  const first = read();
  if (!isActive(first.status) || isLeased(files.lease)) return first;
  // The runner may have written its last row and left between the read and the probe.
  const second = read();
  return isActive(second.status) ? { ...second, status: 'interrupted' } : second;
}

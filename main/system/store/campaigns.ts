import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { advise, byDoor } from '#shared/advice.ts';
import type { CampaignList } from '#shared/api/campaigns.ts';
import { BelayError, messageOf } from '#shared/errors.ts';
import { isActive, type CampaignState, type Status } from '#shared/ledger/state.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { namesIn } from '../files/folders.ts';
import { isLeased } from '../files/lease.ts';
import { campaignFiles, campaignsFolder, type CampaignFiles } from './campaign-files.ts';
import { projectFolder, projectsFolder } from './home.ts';
import { foldLedgerFile } from './ledger-reader.ts';
import { cachedSummary, cacheSummary, ledgerStamp, type CachedSummary } from './summary-cache.ts';

export function allProjectFolders(): string[] {
  return namesIn(projectsFolder()).map((name) => join(projectsFolder(), name));
}

/** Every campaign of one repository, or of all of them. */
function campaignsOf(repo?: string): CampaignFiles[] {
  return (repo ? [projectFolder(repo)] : allProjectFolders()).flatMap(campaignsIn);
}

export function campaignsIn(project: string): CampaignFiles[] {
  const folder = campaignsFolder(project);
  return namesIn(folder)
    .map((id) => campaignFiles(join(folder, id)))
    .filter(({ ledger }) => existsSync(ledger));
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
  if (!files)
    throw new BelayError(
      'unknown_campaign',
      advise`There is no campaign "${id}". ${byDoor('`belay status`', 'Morning')} lists them.`,
    );
  return files;
}

/** A ledger that says "running" while nobody holds its lease has lost its runner, and reads as "interrupted". */
function withLiveness<T extends { status: Status }>(files: CampaignFiles, read: () => T): T {
  const first = read();
  if (!isActive(first.status) || isLeased(files.lease)) return first;
  // The runner may have written its last row and left between the read and the probe.
  const second = read();
  return isActive(second.status) ? { ...second, status: 'interrupted' } : second;
}

/** Every campaign of one repository, or of all of them. A damaged ledger is listed apart, and hides no other. */
export function listCampaigns(repo?: string): CampaignList {
  const list: CampaignList = { campaigns: [], damaged: [] };
  for (const files of campaignsOf(repo)) {
    try {
      list.campaigns.push(readSummary(files));
    } catch (error) {
      list.damaged.push({ id: basename(files.folder), ledger: files.ledger, message: messageOf(error) });
    }
  }
  list.campaigns.sort((a, b) => Date.parse(b.started_at) - Date.parse(a.started_at));
  return list;
}

/** What the ledger says, whether or not its runner is alive. */
export function readRecordedSummary(files: CampaignFiles): CachedSummary {
  // Taken first: a row that lands during the fold then makes the cache stale, and not wrong.
  const stamp = ledgerStamp(files);
  return cachedSummary(files, stamp) ?? cacheSummary(files, stamp, foldLedgerFile(files.ledger).state);
}

export function readSummary(files: CampaignFiles): Campaign {
  const campaign = withLiveness(files, () => readRecordedSummary(files).campaign);
  return campaign.status === 'interrupted' ? { ...campaign, running: [] } : campaign;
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

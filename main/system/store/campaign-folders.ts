import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { CampaignList } from '#shared/api/campaigns.ts';
import { BelayError } from '#shared/errors.ts';
import { isActive, type Status } from '#shared/ledger/state.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { namesIn } from '../files/folders.ts';
import { isLeased } from '../files/lease.ts';
import { campaignFiles, campaignsFolder, type CampaignFiles } from './campaign-files.ts';
import { projectFolder, projectsFolder } from './home.ts';

// What can be known of campaigns without parsing a ledger, and so without loading its schemas.

export function allProjectFolders(): string[] {
  return namesIn(projectsFolder()).map((name) => join(projectsFolder(), name));
}

/** Every campaign of one repository, or of all of them. */
export function campaignsOf(repo?: string): CampaignFiles[] {
  return (repo ? [projectFolder(repo)] : allProjectFolders())
    .map(campaignsFolder)
    .flatMap((folder) => namesIn(folder).map((id) => campaignFiles(join(folder, id))))
    .filter(({ ledger }) => existsSync(ledger));
}

/** `readings` has each campaign, or why its ledger cannot be read. One that is damaged hides no other. */
export function listOf(all: CampaignFiles[], readings: (Campaign | string)[]): CampaignList {
  const list: CampaignList = { campaigns: readings.filter((it) => typeof it !== 'string'), damaged: [] };
  for (const [index, { folder, ledger }] of all.entries()) {
    const message = readings[index];
    if (typeof message === 'string') list.damaged.push({ id: basename(folder), ledger, message });
  }
  list.campaigns.sort((a, b) => Date.parse(b.started_at) - Date.parse(a.started_at));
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

export function withLiveness<T extends { status: Status }>(files: CampaignFiles, read: () => T): T {
  const first = read();
  if (!isActive(first.status) || isLeased(files.lease)) return first;
  // The runner may have written its last row and left between the read and the probe.
  const second = read();
  return isActive(second.status) ? { ...second, status: 'interrupted' } : second;
}

import { readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { isFile, makePrivateFolder, namesIn } from '#main/system/files/folders.ts';
import { takeLease, tryLease, type Lease } from '#main/system/files/lease.ts';
import { findCampaign, readSummary } from '#main/system/store/campaigns.ts';
import { BelayError } from '#shared/errors.ts';
import { isUnfinished } from '#shared/ledger/state.ts';
import { ensureClone } from './clone.ts';
import { numberedWorkspace, workspaceAt, workspacesFolder, type WorkspaceFolders } from './layout.ts';

export type HeldWorkspace = WorkspaceFolders & Lease;

export function claimant(workspace: WorkspaceFolders): string | null {
  return isFile(workspace.claim) ? readFileSync(workspace.claim, 'utf8') : null;
}

/** Whether the work tree is this campaign's, and has more in it than its `.git`. */
export function holdsFilesOf(workspace: WorkspaceFolders, campaignId: string): boolean {
  return claimant(workspace) === campaignId && namesIn(workspace.tree).length > 1;
}

/** Marks whose files the work tree holds. Null when they are nobody's. */
export function claim(workspace: WorkspaceFolders, campaignId: string | null): void {
  writeFileSync(workspace.claim, campaignId ?? '');
}

/** A campaign that can be resumed keeps its workspace, with its uncommitted work, even while no runner holds it. */
export function isReserved(workspace: WorkspaceFolders): boolean {
  const id = claimant(workspace);
  try {
    return !!id && isUnfinished(readSummary(findCampaign(id)).status);
  } catch (error) {
    return !(error instanceof BelayError && error.code === 'unknown_campaign');
  }
}

/** The campaign's own workspace if it is still to be had, else the first idle one, else a new one. */
export async function acquireWorkspace(repo: string, own?: { id: string; tree: string }): Promise<HeldWorkspace> {
  makePrivateFolder(workspacesFolder(repo));
  if (own && dirname(own.tree) === workspacesFolder(repo)) {
    const workspace = workspaceAt(repo, own.tree);
    const lease = await takeLease(workspace.lease);
    if (lease && (claimant(workspace) === own.id || !isReserved(workspace))) return hold(workspace, lease);
    lease?.[Symbol.dispose]();
  }
  for (let number = 1; ; number++) {
    const workspace = numberedWorkspace(repo, number);
    const lease = tryLease(workspace.lease);
    if (lease && !isReserved(workspace)) return hold(workspace, lease);
    lease?.[Symbol.dispose]();
  }
}

async function hold(workspace: WorkspaceFolders, lease: Lease): Promise<HeldWorkspace> {
  try {
    await ensureClone(workspace);
    return { ...workspace, ...lease };
  } catch (error) {
    lease[Symbol.dispose]();
    throw error;
  }
}

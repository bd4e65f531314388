import { rmSync } from 'node:fs';
import { isCloned } from '#main/runtime/workspace/clone.ts';
import { bytesOn, removeFolder } from '#main/runtime/workspace/disk.ts';
import { knownWorkspaces, workingFolders, type WorkspaceFolders } from '#main/runtime/workspace/layout.ts';
import { claim, claimant, isReserved } from '#main/runtime/workspace/pool.ts';
import { isLeased, tryLease } from '#main/system/files/lease.ts';
import { git } from '#main/system/git/git.ts';
import { listCampaigns } from '#main/system/store/campaigns.ts';
import type { DiskUse, WorkspaceUse } from '#shared/api/workspaces.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { currentCampaigns } from '../status/current.ts';

const isOver = ({ status }: Campaign): boolean => ['merged', 'discarded', 'refused'].includes(status);

/** Each workspace's disk use and state. With `clean`, it also frees those that hold no unmerged work. */
export async function measureWorkspaces(repo: string, { clean }: { clean: boolean }): Promise<DiskUse> {
  // A merge may have been made, or undone, by hand.
  await currentCampaigns(repo);
  const workspaces: WorkspaceUse[] = [];
  for (const workspace of knownWorkspaces(repo).filter(isCloned)) workspaces.push(await measure(workspace, clean));
  const sum = (key: 'bytes' | 'free_bytes'): number => workspaces.reduce((total, it) => total + it[key], 0);
  return { workspaces, bytes: sum('bytes'), free_bytes: sum('free_bytes') };
}

async function measure(workspace: WorkspaceFolders, clean: boolean): Promise<WorkspaceUse> {
  const { repo, tree, gitDir } = workspace;
  const files = workingFolders(workspace);
  const [fileBytes, gitBytes] = await Promise.all([bytesOn(files), bytesOn([gitDir])]);
  // From here on, no campaign can take the workspace between the decision and the removal.
  using lease = clean ? tryLease(workspace.lease) : null;
  const { campaigns, damaged } = listCampaigns(repo);
  const holder = campaigns.find(({ id }) => id === claimant(workspace));
  const state: WorkspaceUse['state'] = (clean ? !lease : isLeased(workspace.lease))
    ? 'in_use'
    : isReserved(workspace) || (holder && !isOver(holder))
      ? 'unmerged'
      : damaged.length > 0 || (await holdsHistory(workspace, campaigns))
        ? 'history'
        : 'idle';
  if (clean && (state === 'history' || state === 'idle')) {
    // In this order, a clean-up that is cut short leaves a workspace that the next campaign can use or clone again.
    claim(workspace, null);
    for (const folder of files) await removeFolder(folder);
    if (state === 'idle') rmSync(workspace.ready);
    if (state === 'idle') await removeFolder(gitDir);
  }
  return {
    path: tree,
    bytes: fileBytes + gitBytes,
    free_bytes: { in_use: 0, unmerged: 0, history: fileBytes, idle: fileBytes + gitBytes }[state],
    state,
    campaign: holder ? { id: holder.id, name: holder.name, status: holder.status } : null,
  };
}

/** A workspace is reused, so an earlier campaign's commits may be in it, or a branch that the user made there. */
async function holdsHistory(
  { repo, tree, gitDir }: WorkspaceFolders,
  campaigns: readonly Campaign[],
): Promise<boolean> {
  if (campaigns.some((it) => it.workspace === tree && !isOver(it))) return true;
  const format = '--format=%(objectname) %(refname:lstrip=2)';
  const { text } = await git(gitDir, ['for-each-ref', format, 'refs/heads', 'refs/stash']);
  const theirs = text
    .split('\n')
    .filter((line) => line && !campaigns.some(({ branch }) => line.endsWith(` ${branch}`)));
  if (theirs.length === 0) return false;
  const found = await git(repo, ['cat-file', '--batch-check=%(objectname) %(rest)'], {
    input: `${theirs.join('\n')}\n`,
  });
  return / missing$/m.test(found.text);
}

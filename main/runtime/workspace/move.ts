import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { git } from '#main/system/git/git.ts';
import { isLeased } from '#main/system/files/lease.ts';
import { BelayError } from '#shared/errors.ts';
import { isCloned } from './clone.ts';
import { knownWorkspaces, workspacesFolder, type WorkspaceFolders } from './layout.ts';
import type { WorkTree } from './work-tree.ts';

/**
 * Brings the workspaces of a repository that has moved to its side, and returns the folder that they are in now. They
 * stay behind on another disk, or if the new place has its own. A resume then fetches the work from them.
 */
export async function moveWorkspaces(former: string, repo: string): Promise<string> {
  const wanted = workspacesFolder(repo);
  // The folder above may have moved too, with the workspaces in it.
  const sibling = join(dirname(repo), basename(former));
  const owner = [former, ...(existsSync(sibling) ? [] : [sibling])].find((it) => existsSync(workspacesFolder(it)));
  if (owner) {
    const busy = knownWorkspaces(owner).find(({ lease }) => isLeased(lease));
    if (busy)
      throw new BelayError(
        'wrong_state',
        `${busy.tree} is in use, and has to move to ${wanted}. Try again when it is free.`,
      );
    if (existsSync(wanted) || !renamed(workspacesFolder(owner), wanted)) return workspacesFolder(owner);
  }
  for (const workspace of knownWorkspaces(repo).filter(isCloned)) await repoint(workspace);
  return wanted;
}

function renamed(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EXDEV') return false;
    throw error;
  }
}

async function repoint({ repo, tree, gitDir, moved }: WorkspaceFolders): Promise<void> {
  writeFileSync(moved, '');
  const config = ['config', '--file', join(gitDir, 'config')];
  await git(gitDir, [...config, 'core.hooksPath', join(gitDir, 'hooks')]);
  await git(gitDir, [...config, 'remote.origin.url', repo]);
  if (!existsSync(tree)) return;
  rmSync(join(tree, '.git'), { force: true });
  writeFileSync(join(tree, '.git'), `gitdir: ${gitDir}\n`, { flag: 'wx' });
}

/** A virtual environment or a build holds the path that it was made at, so after a move, setup has to make it afresh. */
export async function dropWhatMoved(workTree: WorkTree): Promise<void> {
  const { moved } = workTree.workspace;
  if (!existsSync(moved)) return;
  await workTree.scrub(await workTree.snapshot(), { ignored: true });
  rmSync(moved);
}

import { constants, copyFileSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isInside } from '#main/system/platform/folders.ts';
import { grantedFiles } from '#main/system/secrets/granted.ts';
import type { Grants } from '#shared/schemas/settings.ts';
import type { WorkTree } from './work-tree.ts';

/** Brings in the files that `copy` names, such as `.env`, and keeps them out of commits. Tracked files are left alone. */
export async function copyGrantedFiles(workTree: WorkTree, grants: Grants): Promise<void> {
  const { repo, index } = workTree.workspace;
  if (grants.copy.length === 0 && !workTree.hasCopies) return;
  const tracked = await workTree.trackedPaths();
  const inSubmodule = (path: string): boolean => workTree.submodules.some((folder) => isInside(folder, path));
  const paths = grantedFiles(repo, grants).filter((path) => !tracked.has(path) && !inSubmodule(path));
  const staging = join(index, 'staging');
  rmSync(staging, { recursive: true, force: true });
  mkdirSync(staging);
  paths.forEach((path, at) => copyFileSync(join(repo, path), join(staging, String(at)), constants.COPYFILE_FICLONE));
  await workTree.replaceCopies(staging, paths, tracked);
}

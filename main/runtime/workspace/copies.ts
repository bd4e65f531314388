import { constants, copyFileSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isInside } from '#main/system/platform/folders.ts';
import { grantedPaths } from '#main/system/secrets/granted-paths.ts';
import type { Grants } from '#shared/schemas/settings.ts';
import type { WorkTree } from './work-tree.ts';

/** Brings in the files that `copy` names, such as `.env`, and keeps them out of commits. Tracked files are left alone. */
export async function copyGrantedFiles(workTree: WorkTree, grants: Grants): Promise<void> {
  const { repo, index } = workTree.workspace;
  if (grants.copy.length === 0 && !workTree.hasCopies) return;
  const tracked = await workTree.trackedPaths();
  const inSubmodule = (path: string): boolean => workTree.submodules.some((folder) => isInside(folder, path));
  const trackedFolders = new Set([...tracked].flatMap(foldersOf));
  // A copy of a monorepo's package would be tested in place of the one that the agent changes.
  const isInWorkspace = (path: string): boolean => tracked.has(path) || trackedFolders.has(path) || inSubmodule(path);
  const copies = grantedPaths(repo, grants.copy, isInWorkspace).filter(({ path }) => !isInWorkspace(path));
  const staging = join(index, 'staging');
  rmSync(staging, { recursive: true, force: true });
  mkdirSync(staging);
  copies.forEach(({ path, linkTo }, at) => {
    const staged = join(staging, String(at));
    if (linkTo === undefined) copyFileSync(join(repo, path), staged, constants.COPYFILE_FICLONE);
    else symlinkSync(posix.relative(`/${posix.dirname(path)}`, `/${linkTo}`) || '.', staged);
  });
  await workTree.replaceCopies(
    staging,
    copies.map(({ path }) => path),
    tracked,
  );
}

function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

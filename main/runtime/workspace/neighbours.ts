import { join, relative, resolve } from 'node:path';
import { namesIn } from '#main/system/files/folders.ts';
import { isInside } from '#main/system/platform/folders.ts';
import { workspacesFolder, type WorkspaceFolders } from './layout.ts';

/**
 * A workspace lies one folder deeper than the checkout, so `../shared` means another place there. This gives a link for
 * each such place, to the granted folder that the same path reaches from the checkout.
 */
export function neighbourLinks(
  { repo, tree }: Pick<WorkspaceFolders, 'repo' | 'tree'>,
  granted: readonly string[],
): Record<string, string> {
  const beside = (path: string): string[] => {
    if (isInside(repo, path) || isInside(workspacesFolder(repo), path)) return [];
    return isInside(path, repo) ? namesIn(path).flatMap((name) => beside(join(path, name))) : [path];
  };
  const links = granted.flatMap(beside).map((path) => [resolve(tree, relative(repo, path)), path] as const);
  return Object.fromEntries(links.filter(([link]) => !isInside(tree, link)));
}

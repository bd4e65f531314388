import { accessSync, constants, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, posix, relative, sep } from 'node:path';
import picomatch from 'picomatch';
import { isInside } from '../platform/folders.ts';

export interface GrantedPath {
  path: string;
  /** For a link that stays one: the path in the repository that it leads to. */
  linkTo?: string;
}

/**
 * What the patterns of `copy` name in the user's checkout. A link to something that the workspace has too, because it
 * is copied or `isInWorkspace`, stays a link. Any other is followed.
 */
export function grantedPaths(
  repo: string,
  copy: readonly string[],
  isInWorkspace: (path: string) => boolean,
): GrantedPath[] {
  const fromTop = (path: string): string => relative(repo, path).replaceAll(sep, '/');
  const tidy = (pattern: string): string =>
    posix
      .normalize(pattern.startsWith(repo + sep) ? fromTop(pattern) : pattern)
      .replace(/\/$/, '')
      .replace(/^\.$/, '**');
  const wanted = copy.filter((it) => !it.startsWith('!')).map(tidy);
  const isWanted = withContents(wanted);
  const isExcepted = withContents(copy.filter((it) => it.startsWith('!')).map((it) => tidy(it.slice(1))));
  const mayHoldWanted = picomatch(wanted.flatMap(foldersAbove), { dot: true });
  const found: GrantedPath[] = [];
  const walk = (folder: string, above: readonly string[]): void => {
    for (const entry of readdirSync(join(repo, folder), { withFileTypes: true })) {
      const path = posix.join(folder, entry.name);
      const named = isWanted(path);
      if (entry.name === '.git' || isExcepted(path) || !(named || mayHoldWanted(path))) continue;
      const isLink = entry.isSymbolicLink();
      if (isLink && !existsSync(join(repo, path))) continue;
      const real = isLink ? realpathSync(join(repo, path)) : join(above.at(-1) ?? repo, entry.name);
      const target = isLink && isInside(repo, real) ? fromTop(real) : null;
      const kind = isLink ? statSync(real) : entry;
      if (target !== null && (target === '' || isWanted(target) || isInWorkspace(target))) {
        if (named) found.push({ path, linkTo: target });
      } else if (kind.isFile()) {
        if (named) found.push({ path });
      } else if (kind.isDirectory() && !above.some((it) => isInside(real, it)) && canBeListed(real))
        walk(path, [...above, real]);
    }
  };
  if (wanted.length > 0) walk('', [repo]);
  return found;
}

function withContents(patterns: string[]): (path: string) => boolean {
  const matches = picomatch(
    patterns.flatMap((it) => [it, `${it}/**`]),
    { dot: true },
  );
  return (path) => matches(path);
}

/** Patterns for the folders on the way to what `pattern` names. */
function foldersAbove(pattern: string): string[] {
  if (/\{[^}]*\//.test(pattern)) return ['**'];
  const parts = pattern.split('/');
  return parts.slice(1).map((_, at) => parts.slice(0, at + 1).join('/'));
}

function canBeListed(folder: string): boolean {
  try {
    accessSync(folder, constants.R_OK | constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

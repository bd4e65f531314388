import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { git, nulSeparated } from './git.ts';
import { diffTrees, type Change } from './objects.ts';

/** The user's edited, untracked or ignored files that moving the checkout between two commits would write over. */
export async function endangeredPaths(checkout: string, from: string, to: string): Promise<string[]> {
  const [changes, status] = await Promise.all([
    diffTrees(checkout, from, to),
    git(checkout, [
      'status',
      '--porcelain',
      '--branch',
      '-z',
      '--no-renames',
      '--untracked-files=no',
      '--ignore-submodules=all',
    ]),
  ]);
  const [, ...entries] = nulSeparated(status.stdout.toString('latin1'));
  const edited = new Set(entries.map((entry) => entry.slice(3)));
  const aboveEdited = new Set([...edited].flatMap(foldersAbove));
  const clashes = (rawPath: string): boolean =>
    aboveEdited.has(rawPath) || [...foldersAbove(rawPath), rawPath].some((path) => edited.has(path));
  const removed = new Set(changes.filter(({ status: kind }) => kind === 'D').map(({ rawPath }) => rawPath));
  // Git takes ignored files for expendable, and would delete a whole folder of them to check out a file there.
  const holdsWork = (rawPath: string): boolean =>
    statAt(checkout, rawPath)?.isDirectory()
      ? readdirSync(onDisk(checkout, rawPath), 'latin1').some((name) => holdsWork(`${rawPath}/${name}`))
      : !removed.has(rawPath);
  const inTheWay = (rawPath: string): boolean => {
    const obstacle = obstacleAt(checkout, rawPath);
    return obstacle !== null && holdsWork(obstacle);
  };
  const needsFreePath = ({ status: kind, before }: Change): boolean =>
    kind === 'A' || (kind === 'T' && before.mode === '160000');
  return changes
    .filter((change) => clashes(change.rawPath) || (needsFreePath(change) && inTheWay(change.rawPath)))
    .map(({ path }) => path);
}

export function onDisk(checkout: string, rawPath: string): Buffer {
  return Buffer.concat([Buffer.from(`${checkout}/`), Buffer.from(rawPath, 'latin1')]);
}

/** The outermost first. */
export function foldersAbove(rawPath: string): string[] {
  return [...rawPath.matchAll(/\//g)].map(({ index }) => rawPath.slice(0, index));
}

/** What is at a path, or else the file or link that stands where one of its folders should be. */
export function obstacleAt(checkout: string, rawPath: string): string | null {
  for (const path of [...foldersAbove(rawPath), rawPath]) {
    const stats = lstatSync(onDisk(checkout, path), { throwIfNoEntry: false });
    if (!stats) break;
    if (!stats.isDirectory() || path === rawPath) return path;
  }
  return null;
}

/** Follows no link, as git does not. */
export function statAt(checkout: string, rawPath: string): Stats | null {
  return obstacleAt(checkout, rawPath) === rawPath ? lstatSync(onDisk(checkout, rawPath)) : null;
}

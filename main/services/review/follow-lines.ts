import { git } from '#main/system/git/git.ts';
import type { Place } from '#shared/api/review.ts';
import { changedPaths } from './changed-files.ts';

interface Hunk {
  /** The first old line that it replaces, or that it is inserted above. */
  start: number;
  removed: number;
  added: number;
}

async function hunksBetween(cwd: string, before: string, after: string): Promise<Hunk[]> {
  if (before === after) return [];
  const flags = ['--unified=0', '--inter-hunk-context=0', '--text', '--no-color', '--no-ext-diff', '--no-textconv'];
  const { text } = await git(cwd, ['diff', ...flags, before, after]);
  // Only a newline starts a header: `^` would also match after a carriage return in the file's own text.
  return [...text.matchAll(/\n@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/g)].map(
    ([, start, removed = '1', added = '1']) => ({
      start: Number(start) + (removed === '0' ? 1 : 0),
      removed: Number(removed),
      added: Number(added),
    }),
  );
}

function lineAfter(hunks: Hunk[], line: number): number | null {
  const above = hunks.filter(({ start }) => start <= line);
  if (above.some(({ start, removed }) => line < start + removed)) return null;
  return above.reduce((at, { removed, added }) => at + added - removed, line);
}

/** Where each place is in the commit `to`, through renames. Null for one that has since been changed or deleted. */
export async function followLines(cwd: string, places: Place[], to: string): Promise<(Place | null)[]> {
  const changes = new Map<string, Awaited<ReturnType<typeof changedPaths>>>();
  const hunks = new Map<string, Hunk[]>();
  const follow = async ({ commit, path, line }: Place): Promise<Place | null> => {
    if (!commit) return null;
    if (!changes.has(commit)) changes.set(commit, commit === to ? [] : await changedPaths(cwd, commit, to));
    const file = changes.get(commit)?.find(({ oldPath, before }) => before && oldPath === path);
    if (!file) return { commit: to, path, line };
    const { before, after } = file;
    if (!before || !after || [before.mode, after.mode].includes('160000')) return null;
    if (line === undefined) return { commit: to, path: file.path };
    const key = before.hash + after.hash;
    if (!hunks.has(key)) hunks.set(key, await hunksBetween(cwd, before.hash, after.hash));
    const moved = lineAfter(hunks.get(key) ?? [], line);
    return moved === null ? null : { commit: to, path: file.path, line: moved };
  };
  const followed: (Place | null)[] = [];
  for (const place of places) followed.push(await follow(place));
  return followed;
}

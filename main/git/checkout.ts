import { existsSync, lstatSync, readdirSync, type Stats } from 'node:fs';
import { join, resolve } from 'node:path';
import { git, nulSeparated } from './git.ts';
import { lockedWords } from './index-lock.ts';
import { diffTrees, type Change } from './objects.ts';

async function listWorktrees(repo: string): Promise<string[][]> {
  return (await git(repo, ['worktree', 'list', '--porcelain', '-z'])).text.split('\0\0').map(nulSeparated);
}

function folderOf(repo: string, records: string[][], record: string[]): string | null {
  const folder = record[0]?.replace(/^worktree /, '') ?? '';
  // Git lists a main worktree whose git directory is kept elsewhere under that directory's path.
  return existsSync(join(folder, '.git')) ? folder : record === records[0] ? repo : null;
}

/** The folder in which a branch is checked out, among all of a repository's worktrees. */
export async function checkoutOf(repo: string, branch: string): Promise<string | null> {
  const records = await listWorktrees(repo);
  const record = records.find((fields) => fields.includes(`branch refs/heads/${branch}`));
  return record ? folderOf(repo, records, record) : null;
}

export async function detachedCheckouts(repo: string): Promise<string[]> {
  const records = await listWorktrees(repo);
  return records.flatMap((record) => (record.includes('detached') && folderOf(repo, records, record)) || []);
}

/** A linked worktree has an index and a HEAD of its own, and shares its branches. */
export async function gitPaths(checkout: string): Promise<{ gitDir: string; commonDir: string }> {
  const { text } = await git(checkout, ['rev-parse', '--absolute-git-dir', '--git-common-dir']);
  const [gitDir = '', commonDir = ''] = text.split('\n');
  return { gitDir, commonDir: resolve(checkout, commonDir) };
}

const markers: Record<string, string> = {
  'rebase-merge': 'A rebase is in progress in %s. Finish it, or run `git rebase --abort`.',
  'rebase-apply': 'A rebase is in progress in %s. Finish it, or run `git rebase --abort`.',
  MERGE_HEAD: 'A merge is in progress in %s. Commit it, or run `git merge --abort`.',
  CHERRY_PICK_HEAD: 'A cherry-pick is in progress in %s. Finish it, or run `git cherry-pick --abort`.',
  REVERT_HEAD: 'A revert is in progress in %s. Finish it, or run `git revert --abort`.',
  BISECT_LOG: 'A bisection is in progress in %s. Run `git bisect reset`.',
};

/** Why git cannot be used in this checkout just now, if it cannot. */
export async function whyBusy(checkout: string): Promise<string | null> {
  const { gitDir } = await gitPaths(checkout);
  const lock = join(gitDir, 'index.lock');
  if (existsSync(lock)) return lockedWords(lock);
  const message = Object.entries(markers).find(([name]) => existsSync(join(gitDir, name)))?.[1];
  return message?.replace('%s', () => checkout) ?? null;
}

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
  // Git takes ignored files for expendable, and would remove a whole folder of them to make room.
  const holdsWork = (rawPath: string): boolean =>
    statAt(checkout, rawPath)?.isDirectory()
      ? readdirSync(onDisk(checkout, rawPath), 'latin1').some((name) => holdsWork(`${rawPath}/${name}`))
      : !removed.has(rawPath);
  const inTheWay = (rawPath: string): boolean => {
    const obstacle = obstacleAt(checkout, rawPath);
    return obstacle !== null && holdsWork(obstacle);
  };
  const needsRoom = ({ status: kind, before }: Change): boolean =>
    kind === 'A' || (kind === 'T' && before.mode === '160000');
  return changes
    .filter((change) => clashes(change.rawPath) || (needsRoom(change) && inTheWay(change.rawPath)))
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

import { existsSync, lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { git, nulSeparated } from './git.ts';
import { diffTrees } from './objects.ts';

/** The folder in which a branch is checked out, among all of a repository's worktrees. */
export async function checkoutOf(repo: string, branch: string): Promise<string | null> {
  const records = (await git(repo, ['worktree', 'list', '--porcelain', '-z'])).text.split('\0\0').map(nulSeparated);
  const record = records.find((fields) => fields.includes(`branch refs/heads/${branch}`));
  const folder = record?.[0]?.replace(/^worktree /, '');
  // Git lists a main worktree whose git directory is kept elsewhere under that directory's path.
  return folder === undefined ? null : existsSync(join(folder, '.git')) ? folder : record === records[0] ? repo : null;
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
  const gitDir = (await git(checkout, ['rev-parse', '--absolute-git-dir'])).text;
  const lock = join(gitDir, 'index.lock');
  if (existsSync(lock)) return `${lock} exists. If no other git command is running, delete it.`;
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
  const edited = new Set(nulSeparated(status.stdout.toString('latin1')).map((entry) => entry.slice(3)));
  const removed = new Set(changes.filter(({ status: kind }) => kind === 'D').map(({ rawPath }) => rawPath));
  const inTheWay = (rawPath: string): boolean => {
    for (let path = rawPath; path !== '.'; path = dirname(path)) {
      const kind = kindAt(checkout, path);
      if (kind) return kind === 'file' && !removed.has(path);
    }
    return false;
  };
  return changes
    .filter(({ status: kind, rawPath }) => edited.has(rawPath) || (kind === 'A' && inTheWay(rawPath)))
    .map(({ path }) => path);
}

function kindAt(checkout: string, rawPath: string): 'file' | 'folder' | null {
  try {
    return lstatSync(Buffer.concat([Buffer.from(`${checkout}/`), Buffer.from(rawPath, 'latin1')])).isDirectory()
      ? 'folder'
      : 'file';
  } catch {
    return null;
  }
}

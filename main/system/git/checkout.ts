import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { git, nulSeparated } from './git.ts';
import { lockedWords } from './index-lock.ts';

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

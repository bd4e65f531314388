import { git, nulSeparated } from './git.ts';
import { writeCommit } from './objects.ts';
import { mergeBase, treeOf } from './refs.ts';

export interface MergedTree {
  /** With conflict markers in the files that `conflicts` lists. */
  tree: string;
  conflicts: string[];
}

/** Merges two commits without a work tree or an index. */
export async function mergeTree(cwd: string, ours: string, theirs: string): Promise<MergedTree> {
  const args = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ours, theirs];
  const [tree = '', ...conflicts] = nulSeparated((await git(cwd, args, { expect: [1] })).text);
  return { tree, conflicts };
}

const scaffolding = {
  GIT_AUTHOR_NAME: 'Belay',
  GIT_AUTHOR_EMAIL: 'belay@localhost',
  GIT_COMMITTER_NAME: 'Belay',
  GIT_COMMITTER_EMAIL: 'belay@localhost',
  GIT_AUTHOR_DATE: '2000-01-01T00:00:00Z',
  GIT_COMMITTER_DATE: '2000-01-01T00:00:00Z',
};

/** A commit that only serves a computation. The same arguments give the same hash, which conflict markers quote. */
export function scaffoldCommit(cwd: string, tree: string, parents: string[]): Promise<string> {
  return writeCommit(cwd, { tree: `${tree}^{tree}`, parents, message: 'One side of a merge', identity: scaffolding });
}

/** Makes in `ours` the changes from the commit `since` to `theirs`, whatever their histories. Those two may be trees. */
export async function mergeTreeSince(cwd: string, since: string, ours: string, theirs: string): Promise<MergedTree> {
  // `merge-tree --merge-base` needs git 2.40, so both sides are given that commit as their parent.
  const side = (it: string): Promise<string> => scaffoldCommit(cwd, it, [since]);
  return mergeTree(cwd, ...(await Promise.all([side(ours), side(theirs)])));
}

/** Whether `branch` has the work of `from..to` under other hashes, as it does after a rebase. */
export async function holdsChanges(cwd: string, branch: string, from: string, to: string): Promise<boolean> {
  if (branch === from || !(await mergeBase(cwd, branch, to))) return false;
  if (!/^\+/m.test((await git(cwd, ['cherry', branch, to, from])).text)) return true;
  const { tree, conflicts } = await mergeTree(cwd, branch, to);
  return conflicts.length === 0 && tree === (await treeOf(cwd, branch));
}

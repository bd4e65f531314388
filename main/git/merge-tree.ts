import { git, nulSeparated } from './git.ts';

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

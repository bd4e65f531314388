import { lstatSync } from 'node:fs';
import { posix } from 'node:path';
import { git, nulSeparated } from '#main/system/git/git.ts';
import { decodePath, diffTrees, encodePath } from '#main/system/git/objects.ts';
import type { WorkspaceFolders } from './layout.ts';

/** Git walks past a `.git` in a folder that it tracks. This finds those, without listing the folders for every turn. */
export class HiddenRepositories {
  readonly #workspace: WorkspaceFolders;
  #tree: string | null = null;
  /** Raw paths. */
  #folders = new Set<string>();

  constructor(workspace: WorkspaceFolders) {
    this.#workspace = workspace;
  }

  /** The files must match `tree`, so that none of its folders is a link. */
  async find(tree: string): Promise<string[]> {
    const { gitDir, tree: top } = this.#workspace;
    const changes = this.#tree ? await diffTrees(gitDir, this.#tree, tree) : null;
    // Files and links that come or change within known folders leave the folders as they are.
    if (!changes?.every(({ after, rawPath }) => /^1[02]0/.test(after.mode) && this.#hasFolderOf(rawPath))) {
      const { stdout } = await git(gitDir, ['ls-tree', '-r', '-d', '-z', '--name-only', tree]);
      this.#folders = new Set(nulSeparated(stdout.toString('latin1')));
    }
    this.#tree = tree;
    const rawTop = encodePath(top);
    return [...this.#folders]
      .filter((folder) => exists(Buffer.from(`${rawTop}/${folder}/.git`, 'latin1')))
      .map((folder) => `${decodePath(folder)}/`);
  }

  /** Says that `edited` is `tree` with one file written. */
  follow(tree: string, rawPath: string, edited: string): void {
    if (this.#tree === tree && this.#hasFolderOf(rawPath)) this.#tree = edited;
  }

  #hasFolderOf(rawPath: string): boolean {
    return !rawPath.includes('/') || this.#folders.has(posix.dirname(rawPath));
  }
}

function exists(path: Buffer): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    // The agent has taken away the right to look, and git's with it.
    return false;
  }
}

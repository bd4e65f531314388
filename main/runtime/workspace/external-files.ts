import { existsSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attributesIn, exactPattern, filesWithCarriageReturns } from '#main/system/git/attributes.ts';
import {
  copyLargeFiles,
  findGitLfs,
  holdsLargeFiles,
  largeFilesIn,
  lfsAttribute,
  lfsRefusal,
  lfsStoreOf,
} from '#main/system/git/lfs.ts';
import { copyObjects, downloadObjects, missingObjects } from '#main/system/git/partial-clone.ts';
import { fetchSubmodules, submoduleNames, type Submodule } from '#main/system/git/submodules.ts';
import type { CampaignFiles } from '#main/system/store/campaign-files.ts';
import type { WorkspaceFolders } from './layout.ts';

/** What a repository needs beyond its own git objects. Found once, so that one that needs nothing pays nothing. */
export interface GitFeatures {
  /** The program, where the user's git is set up to use it. */
  gitLfs: string | null;
  lfsStores: string[];
  /** The remote that has what a partial clone lacks. */
  promisor: string | null;
  /** Null when it has none. */
  submoduleNames: string[] | null;
  /** Files committed with CRLF that an attribute would have git convert as soon as it looked at them. */
  unconverted: string[];
}

/** `commit` is in the user's repository, and `paths` are its files. Refuses LFS without git-lfs. */
export async function findGitFeatures(
  repo: string,
  commit: string,
  paths: readonly string[],
  promisor: string | null = null,
): Promise<GitFeatures> {
  const hasSubmodules = paths.includes('.gitmodules') || existsSync(join(repo, '.gitmodules'));
  const [attributes, lfs, names] = await Promise.all([
    paths.some((path) => path.endsWith('.gitattributes')) ? attributesIn(repo, commit) : ([] as string[]),
    findGitLfs(repo),
    hasSubmodules ? submoduleNames(repo, commit) : null,
  ]);
  if ('problem' in lfs && attributes.includes(lfsAttribute)) throw lfsRefusal(repo, lfs.problem);
  const converts = attributes.some((attribute) => /^(text|crlf|eol=.*)$/.test(attribute));
  return {
    gitLfs: 'program' in lfs ? realpathSync(lfs.program) : null,
    lfsStores: 'program' in lfs ? [await lfsStoreOf(repo)] : [],
    promisor,
    submoduleNames: names && [...names.values()],
    unconverted: converts ? await filesWithCarriageReturns(repo, commit) : [],
  };
}

export function keepLineEndings({ gitDir }: WorkspaceFolders, { unconverted }: GitFeatures): void {
  const lines = unconverted
    .filter((path) => !/\p{Cc}/u.test(path))
    .map((path) => `${JSON.stringify(exactPattern(path))} -text\n`);
  writeFileSync(join(gitDir, 'info', 'attributes'), lines.join(''));
}

/** Where a campaign keeps its new large files, which its bundle has only pointers to. */
export const keptLargeFiles = (files: CampaignFiles): string => join(files.folder, 'lfs');

export async function keepLargeFiles(
  workspace: WorkspaceFolders,
  files: CampaignFiles,
  revisions: string[],
): Promise<void> {
  if (!holdsLargeFiles(workspace.lfs)) return;
  await copyLargeFiles(await largeFilesIn(workspace.gitDir, revisions), [workspace.lfs], keptLargeFiles(files));
}

/** Gives one workspace the large files of a commit in another, less those that the campaign's base has. */
export async function shareLargeFiles(
  from: WorkspaceFolders,
  to: Pick<WorkspaceFolders, 'lfs'>,
  revision: string,
): Promise<void> {
  if (!holdsLargeFiles(from.lfs)) return;
  await copyLargeFiles(await largeFilesIn(from.gitDir, [revision, '^refs/belay/base']), [from.lfs], to.lfs);
}

/** Brings into a workspace's git directory what a tree points to and it does not hold: submodules, large files, and what a partial clone left out. */
export class ExternalFiles {
  readonly #workspace: WorkspaceFolders;
  readonly #gitFeatures: GitFeatures;
  readonly #submodules = new Map<string, Submodule[]>();
  #last: string | null = null;

  constructor(workspace: WorkspaceFolders, gitFeatures: GitFeatures) {
    this.#workspace = workspace;
    this.#gitFeatures = gitFeatures;
  }

  /** Returns the tree's submodules. */
  async bring(tree: string): Promise<Submodule[]> {
    const known = this.#submodules.get(tree);
    if (known) return known;
    const { gitDir, repo } = this.#workspace;
    const { gitLfs, lfsStores, submoduleNames: names } = this.#gitFeatures;
    await this.#fillGaps(tree);
    const submodules = names ? await fetchSubmodules(gitDir, tree, repo) : [];
    await this.#copy([tree, ...(this.#last ? [`^${this.#last}`] : [])], lfsStores);
    const seen = new Set(this.#submodules.get(this.#last ?? '')?.map(({ filling }) => filling?.tree));
    for (const { filling } of gitLfs ? submodules : [])
      if (filling && !seen.has(filling.tree)) await this.#copy([filling.tree], [await lfsStoreOf(filling.source)]);
    this.#last = tree;
    this.#submodules.set(tree, submodules);
    return submodules;
  }

  async #fillGaps(tree: string): Promise<void> {
    const { gitDir, repo } = this.#workspace;
    const { promisor } = this.#gitFeatures;
    for (let round = 0; promisor && round < 3; round++) {
      const missing = await missingObjects(gitDir, tree);
      if (missing.length === 0) return;
      await downloadObjects(repo, promisor, missing);
      await copyObjects(repo, gitDir);
    }
  }

  async #copy(revisions: string[], stores: string[]): Promise<void> {
    const { gitDir, lfs } = this.#workspace;
    if (stores.some(holdsLargeFiles)) await copyLargeFiles(await largeFilesIn(gitDir, revisions), stores, lfs);
  }
}

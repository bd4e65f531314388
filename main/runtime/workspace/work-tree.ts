import {
  appendFileSync,
  existsSync,
  lstatSync,
  readFileSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { readSandboxedFile } from '#main/system/files/sandboxed-file.ts';
import { exactPattern } from '#main/system/git/attributes.ts';
import { nulSeparated } from '#main/system/git/git.ts';
import { encodePath, indexInfo, type TreeEdit } from '#main/system/git/objects.ts';
import type { Submodule } from '#main/system/git/submodules.ts';
import type { Sandbox } from '#main/system/sandbox/sandbox.ts';
import { BelayError } from '#shared/errors.ts';
import { listSome } from '#shared/text.ts';
import { ExternalFiles, type GitFeatures } from './external-files.ts';
import { GitShell } from './git-shell.ts';
import { HiddenRepositories } from './hidden-repositories.ts';
import type { WorkspaceFolders } from './layout.ts';
import * as scripts from './work-tree-scripts.ts';

const alwaysExcluded = ['node_modules/', '.venv/', '__pycache__/', '.pytest_cache/', '*.egg-info/'];
const largestIndexBytes = 1024 ** 3;

const nulEnded = (paths: readonly string[]): Buffer => Buffer.from(paths.map((path) => `${path}\0`).join(''));
const foldersAndTrees = (submodules: readonly Submodule[]): string[] =>
  submodules.flatMap(({ path, filling }) => [path, filling?.tree ?? '']);

/** Git on a work tree that an agent has written. It always runs in a sandbox, since that tree can attack it. */
export class WorkTree implements AsyncDisposable {
  readonly workspace: WorkspaceFolders;
  /** Goes up whenever files that git does not track may have been written or removed. */
  generation = 0;
  readonly #shell: GitShell;
  readonly #externalFiles: ExternalFiles;
  readonly #hidden: HiddenRepositories;
  /** The tree that the files match, or null once anything else may have written them. */
  #current: string | null = null;
  /** The tree that the index holds, if that is known. */
  #staged: string | null = null;
  #leftOut: string[] = [];
  #oversized: string[] = [];
  #filled: Submodule[] = [];
  #head: string | null = null;

  constructor(sandbox: Sandbox, workspace: WorkspaceFolders, gitFeatures: GitFeatures) {
    this.workspace = workspace;
    this.#shell = new GitShell(sandbox, workspace, gitFeatures.gitLfs);
    this.#externalFiles = new ExternalFiles(workspace, gitFeatures);
    this.#hidden = new HiddenRepositories(workspace);
  }

  /** The folders of the submodules that are checked out. No other sandbox may write them. */
  get submodules(): string[] {
    return this.#filled.map(({ path }) => path);
  }

  /** Call before letting an agent or a command write. */
  markDirty(): void {
    this.generation++;
    this.#current = null;
  }

  /** Stages the files, and returns their tree. */
  async snapshot(): Promise<string> {
    await this.#requireSubmodulesUntouched();
    this.#staged = null;
    const parts = nulSeparated(await this.#shell.run(scripts.snapshot));
    const tree = parts.pop()?.trim() ?? '';
    this.#leftOut = parts.filter((path) => path.endsWith('/'));
    this.#oversized = parts.filter((path) => !path.endsWith('/'));
    this.#staged = tree;
    // A tracked file that has grown too large is not as the tree has it.
    this.#current = this.#oversized.length > 0 ? null : tree;
    return tree;
  }

  /** The files that the last snapshot left out, or left as they were, because of their size. */
  get oversized(): string[] {
    return this.#oversized;
  }

  /** No snapshot takes in a larger file from now on, whichever process makes it. */
  limitFiles(megabytes: number): void {
    const path = join(this.workspace.index, 'index.limit');
    rmSync(path, { force: true });
    writeFileSync(path, `${Math.min(Math.floor(megabytes * 1024 ** 2), 2 ** 50)}\n`, { flag: 'wx' });
  }

  /** As `snapshot`, for after a command, and quicker if nothing has changed. */
  async recheck(): Promise<string> {
    if (!this.#staged || (await this.#shell.run(scripts.differences))) {
      const tree = await this.snapshot();
      // No checkout removes what no index holds, and the agent's next turn must not be blamed for it.
      this.exclude(this.#oversized);
      return tree;
    }
    await this.#requireSubmodulesUntouched();
    return (this.#current = this.#staged);
  }

  /** The new repositories that `snapshot` has just left out of `tree`: git would run the hooks and filters in them. */
  async nestedRepositories(tree: string): Promise<string[]> {
    const found = [...new Set([...this.#leftOut, ...(await this.#hidden.find(tree))])];
    const excluded = found.length > 0 ? readFileSync(this.#excludeFile, 'utf8') : '';
    return found.filter((it) => !excluded.includes(`\n${exactPattern(it)}.git\n`));
  }

  /** Makes the files match `tree`. Ignored files stay, so dependencies stay warm. */
  async checkout(tree: string): Promise<void> {
    const submodules = await this.#externalFiles.bring(tree);
    const filled = foldersAndTrees(submodules).join() === foldersAndTrees(this.#filled).join();
    if (this.#current === tree && filled) return;
    // Git removes only the files that the index knows of.
    const learn = this.#current === null ? `{ ${scripts.stage}\n} >/dev/null` : '';
    await this.#switchTo(tree, `${learn}\n${scripts.checkout}`, [], filled ? null : submodules);
  }

  /** As `checkout`, but nested repositories go too, and with `ignored`, everything that git does not track. */
  async scrub(tree: string, options: { ignored: boolean }): Promise<void> {
    this.generation++;
    await this.#switchTo(tree, scripts.scrub, options.ignored ? ['-x'] : [], await this.#externalFiles.bring(tree));
  }

  /** Checks out `base` with some entries replaced, and returns the resulting tree. */
  async checkoutEdited(base: string, edits: readonly TreeEdit[]): Promise<string> {
    const tree = (await this.#shell.run(scripts.editTree, [base], indexInfo(edits))).trim();
    await this.checkout(tree);
    return tree;
  }

  /** As `checkoutEdited`, for one file of Belay's own making, and without going through all the others. */
  async checkoutWith(base: string, path: string, text: string): Promise<string> {
    await this.checkout(base);
    this.#current = this.#staged = null;
    const tree = (await this.#shell.run(scripts.putFile, [path], Buffer.from(text))).trim();
    this.#hidden.follow(base, encodePath(path), tree);
    return (this.#current = this.#staged = tree);
  }

  /** Keeps whatever is untracked now out of every later snapshot. For what setup and the baseline leave behind. */
  async excludeUntracked(): Promise<void> {
    this.exclude(nulSeparated(await this.#shell.run(scripts.untracked)));
  }

  exclude(paths: readonly string[]): void {
    const patterns = paths.filter((path) => !path.includes('\n')).map((path) => `${exactPattern(path)}\n`);
    appendFileSync(this.#excludeFile, patterns.join(''));
  }

  resetExcludes(): void {
    writeFileSync(this.#excludeFile, `${alwaysExcluded.join('\n')}\n`);
  }

  excludeAs({ gitDir }: WorkspaceFolders): void {
    const own = new Set(readFileSync(this.#excludeFile, 'utf8').split('\n'));
    const theirs = readFileSync(join(gitDir, 'info', 'exclude'), 'utf8').split('\n');
    appendFileSync(this.#excludeFile, theirs.flatMap((line) => (own.has(line) ? [] : `${line}\n`)).join(''));
  }

  async trackedPaths(): Promise<Set<string>> {
    return new Set(nulSeparated(await this.#shell.run('git ls-files -z')));
  }

  get hasCopies(): boolean {
    return this.#copies.length > 0;
  }

  /** Swaps the files that no snapshot may hold for those in `staging`, which are numbered as `paths` are. */
  async replaceCopies(staging: string, paths: readonly string[], tracked: ReadonlySet<string>): Promise<void> {
    this.generation++;
    await this.#shell.run(scripts.remove, [], nulEnded(this.#copies.filter((path) => !tracked.has(path))));
    writeFileSync(this.#copiesFile, nulEnded(paths));
    this.exclude(paths);
    await this.#shell.run(scripts.moveIn, [staging], nulEnded(paths));
  }

  /** Points HEAD at a branch, and gives the agent's own `git status` an index. The files must match the branch. */
  attach(head: { branch: string } | { commit: string }): void {
    const { gitDir, index } = this.workspace;
    const text = 'branch' in head ? `ref: refs/heads/${head.branch}\n` : `${head.commit}\n`;
    // Replacing the file costs a new shell, which is too much for every commit.
    if (this.#head !== text) {
      this.#head = text;
      writeFileSync(join(gitDir, 'HEAD.new'), text);
      renameSync(join(gitDir, 'HEAD.new'), join(gitDir, 'HEAD'));
    }
    const bytes = readSandboxedFile(join(index, 'index'), largestIndexBytes);
    if (!Buffer.isBuffer(bytes)) return;
    writeFileSync(join(gitDir, 'index.new'), bytes);
    // Git trusts an entry's timestamp only if it is older than the index's own.
    const { mtime } = lstatSync(join(index, 'index'));
    utimesSync(join(gitDir, 'index.new'), mtime, mtime);
    renameSync(join(gitDir, 'index.new'), join(gitDir, 'index'));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#shell[Symbol.asyncDispose]();
  }

  get #excludeFile(): string {
    return join(this.workspace.gitDir, 'info', 'exclude');
  }

  get #copiesFile(): string {
    return join(this.workspace.index, 'index.copies');
  }

  get #copies(): string[] {
    return existsSync(this.#copiesFile) ? nulSeparated(readFileSync(this.#copiesFile, 'utf8')) : [];
  }

  /** With null for `submodules`, they are right as they are. */
  async #switchTo(tree: string, script: string, flags: string[], submodules: Submodule[] | null): Promise<void> {
    this.#current = this.#staged = null;
    const dropped = this.submodules.filter((folder) => submodules?.every(({ path }) => path !== folder));
    if (dropped.length > 0) await this.#shell.run(scripts.remove, [], nulEnded(dropped));
    await this.#shell.run(script, [tree, ...flags]);
    if (submodules?.length) await this.#shell.run(scripts.fillSubmodules, foldersAndTrees(submodules));
    this.#filled = submodules ?? this.#filled;
    this.#current = this.#staged = tree;
  }

  /** The sandbox keeps them read-only. If something else wrote there, no tree would show it, and gates would pass on it. */
  async #requireSubmodulesUntouched(): Promise<void> {
    if (this.#filled.length === 0) return;
    const changed = nulSeparated(await this.#shell.run(scripts.changedSubmodules, foldersAndTrees(this.#filled)));
    if (changed.length === 0) return;
    throw new BelayError(
      'environment',
      `Files have changed in the submodule ${listSome(changed)} of ${this.workspace.tree}, and no commit can hold that. Copy out what you want to keep, then resume, which puts them back.`,
    );
  }
}

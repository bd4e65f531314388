import { appendFileSync, lstatSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BelayError } from '#shared/errors.ts';
import { nulSeparated } from '../git/git.ts';
import { indexInfo, type TreeEdit } from '../git/objects.ts';
import { gitPolicy } from '../sandbox/policies.ts';
import { launchRemedy } from '../sandbox/remedies.ts';
import { runInSandbox } from '../sandbox/run.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { readSandboxedFile } from '../store/files.ts';
import type { Workspace } from './layout.ts';

export interface Snapshot {
  tree: string;
  /** New nested repositories. They are left out: git would run the hooks and filters planted in them. */
  nested: string[];
}

const snapshotScript = `
skip=()
while IFS= read -r -d '' path; do skip+=(":(exclude,literal)$path"); printf '%s\\0' "$path"; done \\
  < <(git ls-files -z --others --exclude-standard | grep -z '/$')
git add --all -- . "\${skip[@]}"
git write-tree`;

const alwaysExcluded = ['node_modules/', '.venv/', '__pycache__/', '.pytest_cache/', '*.egg-info/'];
const largestIndexBytes = 1024 ** 3;

/** Git on a work tree that an agent has written. It always runs in a sandbox, since that tree can attack it. */
export class WorkTree {
  readonly workspace: Workspace;
  readonly #sandbox: Sandbox;
  /** The tree that the files match, or null once anything else may have written them. */
  #current: string | null = null;

  constructor(sandbox: Sandbox, workspace: Workspace) {
    this.#sandbox = sandbox;
    this.workspace = workspace;
  }

  /** Call before letting an agent or a command write. */
  markDirty(): void {
    this.#current = null;
  }

  async snapshot(): Promise<Snapshot> {
    const parts = nulSeparated(await this.#git(snapshotScript));
    this.#current = parts.pop()?.trim() ?? '';
    return { tree: this.#current, nested: parts };
  }

  /** Makes the files match `tree`. Ignored files stay, so dependencies stay warm. */
  async checkout(tree: string): Promise<void> {
    if (this.#current === tree) return;
    // Git removes only the files that the index knows of.
    const learn = this.#current === null ? `{ ${snapshotScript}\n} >/dev/null` : '';
    this.markDirty();
    await this.#git(`${learn}\ngit read-tree --reset -u "$1"`, [tree]);
    this.#current = tree;
  }

  /** As `checkout`, but nested repositories go too, and with `ignored`, everything that git does not track. */
  async scrub(tree: string, options: { ignored: boolean }): Promise<void> {
    this.markDirty();
    await this.#git(`git read-tree --reset -u "$1"\ngit clean -ffdq${options.ignored ? 'x' : ''}`, [tree]);
    this.#current = tree;
  }

  /** Checks out `base` with some entries replaced, and returns the resulting tree. */
  async checkoutEdited(base: string, edits: readonly TreeEdit[]): Promise<string> {
    if (this.#current === null) await this.snapshot();
    this.markDirty();
    const script = `
      tree=$(export GIT_INDEX_FILE=$GIT_INDEX_FILE.edit; rm -f "$GIT_INDEX_FILE.lock"
        git read-tree "$1" && git update-index --replace -z --index-info && git write-tree)
      git read-tree --reset -u "$tree"
      echo "$tree"`;
    this.#current = (await this.#git(script, [base], indexInfo(edits))).trim();
    return this.#current;
  }

  /** Keeps whatever is untracked now out of every later snapshot. For what setup and the baseline leave behind. */
  async excludeUntracked(): Promise<void> {
    const listing = 'git ls-files -z --others --exclude-standard --directory --no-empty-directory';
    this.exclude(nulSeparated(await this.#git(listing)));
  }

  exclude(paths: readonly string[]): void {
    const patterns = paths
      .filter((path) => !path.includes('\n'))
      .map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&')}\n`);
    appendFileSync(this.#excludeFile, patterns.join(''));
  }

  resetExcludes(): void {
    writeFileSync(this.#excludeFile, `${alwaysExcluded.join('\n')}\n`);
  }

  /** Writes a file from inside the sandbox, where a link in its path leads nowhere. */
  async place(path: string, content: Buffer): Promise<void> {
    await this.#git('mkdir -p -- "$(dirname -- "$1")"; rm -rf -- "$1"; cat >"$1"', [path], content);
  }

  /** Points HEAD at a branch, and gives the agent's own `git status` an index. The files must match the branch. */
  attach(head: { branch: string } | { commit: string }): void {
    const { gitDir, index } = this.workspace;
    writeFileSync(join(gitDir, 'HEAD.new'), 'branch' in head ? `ref: refs/heads/${head.branch}\n` : `${head.commit}\n`);
    renameSync(join(gitDir, 'HEAD.new'), join(gitDir, 'HEAD'));
    const bytes = readSandboxedFile(join(index, 'index'), largestIndexBytes);
    if (!Buffer.isBuffer(bytes)) return;
    writeFileSync(join(gitDir, 'index.new'), bytes);
    // Git trusts an entry's timestamp only if it is older than the index's own.
    const { mtime } = lstatSync(join(index, 'index'));
    utimesSync(join(gitDir, 'index.new'), mtime, mtime);
    renameSync(join(gitDir, 'index.new'), join(gitDir, 'index'));
  }

  get #excludeFile(): string {
    return join(this.workspace.gitDir, 'info', 'exclude');
  }

  async #git(script: string, args: string[] = [], input?: Buffer): Promise<string> {
    let stdout = '';
    const { exitCode, tail } = await runInSandbox(this.#sandbox, gitPolicy(this.workspace), `set -e\n${script}`, {
      args,
      input,
      timeoutMs: 10 * 60_000,
      onOutput: (text, stream) => (stdout += stream === 'stdout' ? text : ''),
    });
    if (exitCode === 0) return stdout;
    if (/^bwrap: /m.test(tail))
      throw new BelayError('missing_wall', `The sandbox did not start: ${tail.trim()}\n${launchRemedy(tail)}`);
    throw new BelayError('environment', `git failed in the workspace ${this.workspace.tree}: ${tail.trim()}`);
  }
}

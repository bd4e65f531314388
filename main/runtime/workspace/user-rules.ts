import { writeFileSync as writeAtomically } from 'atomically';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { attributesIn } from '#main/system/git/attributes.ts';
import { bigFileThreshold, git, nulSeparated } from '#main/system/git/git.ts';
import { diffTrees, readText, type Change } from '#main/system/git/objects.ts';
import {
  filtersOf,
  ignoredAmong,
  personalIgnoreRules,
  requiredFilters,
  type RulesOf,
} from '#main/system/git/path-rules.ts';
import { resolveRef } from '#main/system/git/refs.ts';
import type { Doubt } from '#shared/proof/doubts.ts';
import { listSome } from '#shared/text.ts';
import type { WorkspaceFolders } from './layout.ts';

/** A change that the user's own git would not have committed as it is. */
export interface Refusal {
  change: Change;
  /** Null for a file that the user ignores. */
  filter: string | null;
}

/** Such a filter counts even where it is not set up, as in a clone that is still locked. */
const encrypts = /crypt|sops|secret|vault|seal|gpg|cipher|(^|[^a-z])age(nix)?($|[^a-z])/i;
const mostNames = 20;

const isIgnoreFile = ({ path }: Change): boolean => posix.basename(path) === '.gitignore';

/** What the user's git would ignore or encrypt. A workspace is a clone, and has none of their settings by itself. */
export class UserRules {
  readonly #folders: WorkspaceFolders;
  readonly #filters = new Map<string, Promise<string[]>>();
  readonly #committable = new Map<string, boolean>();

  constructor(folders: WorkspaceFolders) {
    this.#folders = folders;
  }

  /** Has the workspace's git ignore what the user's does, and stream large files. */
  async adopt(): Promise<void> {
    const { repo, gitDir } = this.#folders;
    const path = join(gitDir, 'info', 'user-exclude');
    writeFileSync(path, await personalIgnoreRules(repo));
    const config = join(gitDir, 'config');
    const settings = `[core]\n\texcludesFile = ${JSON.stringify(path)}\n\tbigFileThreshold = ${bigFileThreshold}\n`;
    const before = readFileSync(config, 'utf8');
    if (!before.includes(settings)) writeAtomically(config, `${before}\n${settings}`);
  }

  /** Those of `changes`, which lead to `tree`, that may not be committed. The rules of `base` hold whatever `tree` says. */
  async refusals(base: string, tree: string, changes: readonly Change[]): Promise<Refusal[]> {
    const filters = await this.#filtersOf(
      base,
      tree,
      changes.map(({ path }) => path),
    );
    const encrypted = new Set(changes.flatMap(({ before }, index) => (filters[index] ? before.hash : [])));
    const added = changes.filter(({ status }) => status === 'A').map(({ path }) => path);
    // Only a ! in a .gitignore can get a file past the user's own rules.
    const overruled = added.length > 0 && (await diffTrees(this.#folders.gitDir, base, tree)).some(isIgnoreFile);
    const ignored = await ignoredAmong(this.#at(base), overruled ? added : []);
    return changes.flatMap((change, index): Refusal[] => {
      const filter = filters[index];
      // An encrypted file that only moves is still encrypted.
      if (filter && change.after.mode.startsWith('100') && !encrypted.has(change.after.hash))
        return [{ change, filter }];
      return ignored.get(change.path)?.byProject === false ? [{ change, filter: null }] : [];
    });
  }

  /** Whether Belay may write a file of its own, such as the ticked plan, into a branch that starts at `base`. */
  async mayCommit(base: string, path: string): Promise<boolean> {
    const key = `${base}:${path}`;
    if (!this.#committable.has(key)) {
      const [[filter], tracked] = await Promise.all([
        this.#filtersOf(base, base, [path]),
        resolveRef(this.#folders.gitDir, key),
      ]);
      const ignored = !tracked && (await ignoredAmong(this.#at(base), [path])).size > 0;
      this.#committable.set(key, !filter && !ignored);
    }
    return this.#committable.get(key) === true;
  }

  /** A doubt if the step from `before` to `after` commits files that `base` ignores, or has git stop ignoring any. */
  async exposures(base: string, before: string, after: string): Promise<Doubt[]> {
    const { gitDir, repo } = this.#folders;
    const [ruleFile] = (await diffTrees(gitDir, base, after)).filter(isIgnoreFile);
    if (!ruleFile) return [];
    const changes = await diffTrees(gitDir, before, after);
    const edited = changes.filter(isIgnoreFile);
    const added = changes.filter(({ status }) => status === 'A').map(({ path }) => path);
    const listing = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
    const local = edited.length > 0 ? nulSeparated((await git(repo, listing)).text) : [];
    const dropped = await Promise.all(edited.map((it) => this.#droppedRules(it)));
    const [committed, inCheckout, rules] = await Promise.all([
      this.#uncovered(base, after, added),
      this.#uncovered(before, after, local),
      this.#uncovered(before, after, dropped.flat()),
    ]);
    const sentences = [
      committed.length > 0 && `These were ignored, and are now committed: ${listSome(committed, mostNames)}.`,
      inCheckout.length > 0 &&
        `These files of your checkout would no longer be ignored: ${listSome(inCheckout, mostNames)}.`,
      rules.length > 0 && `These rules are gone: ${listSome(rules, mostNames)}.`,
    ].filter(Boolean);
    const { path } = edited[0] ?? ruleFile;
    return sentences.length > 0
      ? [{ kind: 'exposed_files', path, text: `${path} has changed. ${sentences.join(' ')}` }]
      : [];
  }

  #at(tree: string): RulesOf {
    return { repo: this.#folders.repo, gitDir: this.#folders.gitDir, tree };
  }

  async #uncovered(before: string, after: string, paths: string[]): Promise<string[]> {
    const ignored = [...(await ignoredAmong(this.#at(before), paths)).keys()];
    const still = await ignoredAmong(this.#at(after), ignored);
    return ignored.filter((path) => !still.has(path));
  }

  /** Each as a path, which the rule itself matches: `*.log` is also a name that ends in .log. */
  async #droppedRules({ path, before, after }: Change): Promise<string[]> {
    const linesOf = async (hash: string): Promise<string[]> =>
      (await readText(this.#folders.gitDir, hash)).split('\n').map((line) => line.trim());
    const [old, now] = await Promise.all([linesOf(before.hash), linesOf(after.hash)]);
    const kept = new Set(now);
    return old
      .filter((line) => /^[^#!]/.test(line) && !kept.has(line) && !/\.\.|\0/.test(line))
      .map((line) => posix.join(posix.dirname(path), line));
  }

  /** For each path, the filter without which it must not be stored, if it has one. */
  async #filtersOf(base: string, tree: string, paths: string[]): Promise<(string | undefined)[]> {
    const finding = this.#filters.get(base) ?? this.#findFilters(base);
    this.#filters.set(base, finding);
    const needed = await finding;
    if (needed.length === 0) return [];
    const answers = await Promise.all([...new Set([base, tree])].map((it) => filtersOf(this.#at(it), paths)));
    return paths.map((_, index) => answers.map((names) => names[index] ?? '').find((name) => needed.includes(name)));
  }

  async #findFilters(base: string): Promise<string[]> {
    const { repo, gitDir } = this.#folders;
    const [required, attributes] = await Promise.all([requiredFilters(repo), attributesIn(gitDir, base)]);
    const named = attributes.flatMap((it) => /^filter=(.+)/.exec(it)?.[1] ?? []);
    return [...required, ...named.filter((name) => encrypts.test(name))].filter((name) => name !== 'lfs');
  }
}

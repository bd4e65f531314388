import { createHash } from 'node:crypto';
import { allSpellings, type Secret } from '#main/system/secrets/redact.ts';
import { without } from '#main/runtime/gates/test-report.ts';
import { numbered, type WorkspaceGit } from '#main/runtime/workspace/workspace-git.ts';
import type { Workspace } from '#main/runtime/workspace/workspace.ts';

export type Files = Record<string, string>;

const absent = { mode: '000000', hash: '0'.repeat(40) };

/** Git's objects in a map. As in git, the same content always has the same hash. */
export class MemoryGit implements WorkspaceGit {
  readonly refs = new Map<string, string>();
  readonly #objects = new Map<string, string>();

  writeTree(files: Files) {
    const entries = Object.entries(files).toSorted(([a], [b]) => (a < b ? -1 : 1));
    return this.#write({ files: Object.fromEntries(entries.map(([path, text]) => [path, this.#write({ text })])) });
  }

  /** `revision` is a tree, a commit or a ref. */
  filesOf(revision: string): Files {
    return Object.fromEntries(
      Object.entries(this.#blobsOf(revision)).map(([path, hash]) => [path, this.object(hash).text]),
    );
  }

  object(revision: string) {
    if (revision.endsWith('^')) return this.object(this.object(revision.slice(0, -1)).parents[0]);
    const text = this.#objects.get(this.refs.get(revision) ?? revision);
    if (!text) throw new Error(`There is no object ${revision}.`);
    return JSON.parse(text);
  }

  async has(object: string) {
    return this.#objects.has(this.refs.get(object) ?? object);
  }

  /** Copies an object from another repository, with all that it refers to, and returns its hash. */
  copy(from: MemoryGit, revision: string) {
    if (this.#objects.has(revision)) return revision;
    const object = from.object(revision);
    for (const it of [...Object.values(object.files ?? {}), ...(object.parents ?? []), ...[object.tree ?? []].flat()])
      this.copy(from, it);
    return this.#write(object);
  }

  /** A file that both sides changed is merged line by line if they kept its length, and conflicts otherwise. */
  async merge(since: string, ours: string, theirs: string) {
    const [base, one, other] = [since, ours, theirs].map((it) => this.filesOf(it));
    const pick = (old, a, b) => (a === old ? b : b === old || a === b ? a : null);
    const conflicts: string[] = [];
    const files = Object.keys({ ...base, ...one, ...other }).flatMap((path) => {
      const texts: (string | undefined)[] = [base[path], one[path], other[path]];
      const whole = pick(...texts);
      if (whole !== null) return whole === undefined ? [] : [[path, whole]];
      const [old, a, b] = texts.map((text = '') => text.split('\n'));
      const lines = old.map((line, index) => pick(line, a[index], b[index]));
      if (a.length === old.length && b.length === old.length && !lines.includes(null))
        return [[path, lines.join('\n')]];
      conflicts.push(path);
      return [[path, `<<<<<<< ours\n${one[path]}\n=======\n${other[path]}\n>>>>>>> theirs\n`]];
    });
    return { tree: this.writeTree(Object.fromEntries(files)), conflicts };
  }

  async diff(from: string, to: string) {
    const [before, after] = [this.#blobsOf(from), this.#blobsOf(to)];
    const entry = (hash?: string) => (hash ? { mode: '100644', hash } : absent);
    return Object.keys({ ...before, ...after })
      .filter((path) => before[path] !== after[path])
      .toSorted()
      .map((path) => ({
        status: !before[path] ? 'A' : after[path] ? 'M' : 'D',
        path,
        rawPath: path,
        before: entry(before[path]),
        after: entry(after[path]),
      }));
  }

  async patch(from: string, to: string) {
    return (await this.diff(from, to)).map(({ status, path }) => `${status} ${path}`).join('\n');
  }

  async lines({ before, after }) {
    const [old, now] = await Promise.all([before, after].map(async ({ hash }) => (await this.read(hash)).split('\n')));
    const only = (lines, others) => {
      const own = new Set(without(lines, others));
      return numbered(lines.join('\n')).filter(({ text }) => own.has(text));
    };
    return { added: only(now, old), removed: only(old, now) };
  }

  async search(tree: string, texts: readonly string[]) {
    return Object.entries(this.filesOf(tree)).flatMap(([path, text]) =>
      texts.some((it) => text.includes(it)) ? path : [],
    );
  }

  async *contents(hashes: readonly string[]) {
    for (const hash of hashes) yield { hash, raw: Buffer.from(await this.read(hash)).toString('latin1'), whole: true };
  }

  async holds(tree: string, secret: string) {
    return (await this.search(tree, [secret])).length > 0;
  }

  async write(text: string) {
    return this.#write({ text });
  }

  async read(object: string) {
    const [hash, path] = object.split(/:(.*)/);
    if (path) return this.filesOf(hash)[path] ?? '';
    return hash === absent.hash ? '' : this.object(hash).text;
  }

  readAll(hashes: string[]) {
    return Promise.all(hashes.map((hash) => this.read(hash)));
  }

  async files(tree: string) {
    const files = this.filesOf(tree);
    return { paths: Object.keys(files), read: async (path: string) => files[path] ?? '' };
  }

  async editTree(tree: string, edits) {
    const files = this.filesOf(tree);
    for (const { rawPath, hash } of edits) {
      if (hash === absent.hash) delete files[rawPath];
      else files[rawPath] = this.object(hash).text;
    }
    return this.writeTree(files);
  }

  async asCommitted(_base: string, _path: string, text: string) {
    return text;
  }

  async commit(draft) {
    return this.#write(draft);
  }

  async setRef(ref: string, to: string) {
    this.refs.set(ref, to);
  }

  addRef(ref: string, to: string) {
    this.refs.set(ref, to);
  }

  #blobsOf(revision: string): Record<string, string> {
    const { tree, files } = this.object(revision);
    return files ?? this.#blobsOf(tree);
  }

  #write(object: object) {
    const text = JSON.stringify(object);
    const hash = createHash('sha1').update(text).digest('hex');
    this.#objects.set(hash, text);
    return hash;
  }
}

/** A workspace whose files are a map. Its .gitignore takes whole paths only. */
export class MemoryWorkspace implements Workspace {
  readonly git = new MemoryGit();
  readonly briefFolder = '/brief';
  readonly confinement = { helper: 'memory', walls: {} };
  readonly rules = { refusals: async () => [], exposures: async () => [], mayCommit: async () => true };
  secrets: Secret[] = [];
  files: Files = {};
  brief: Files = {};
  readonly #excluded = new Set<string>();
  #checkedOut: Files = {};
  readonly path: string;
  /** Every workspace of the project, by its path. */
  readonly #all: Map<string, MemoryWorkspace>;

  constructor(path = '/workspace', all = new Map<string, MemoryWorkspace>()) {
    this.path = path;
    this.#all = all.set(path, this);
  }

  readonly workTree = {
    checkout: async (tree: string) => this.#lay(tree, this.#only(true)),
    checkoutEdited: async (base: string, edits) => this.#lay(await this.git.editTree(base, edits), this.#only(true)),
    checkoutWith: async (base: string, path: string, text: string) =>
      this.#lay(this.git.writeTree({ ...this.git.filesOf(base), [path]: text }), this.#only(true)),
    scrub: async (tree: string, { ignored }) => this.#lay(tree, ignored ? {} : this.#only(true)),
    snapshot: async () => this.git.writeTree(this.#only(false)),
    recheck: async () => this.git.writeTree(this.#only(false)),
    excludeUntracked: async () => {
      for (const path of Object.keys(this.files)) if (!(path in this.#checkedOut)) this.#excluded.add(path);
    },
    nestedRepositories: async () => [],
    oversized: [] as string[],
    markDirty() {},
    attach() {},
  };

  get spellings() {
    return allSpellings(this.secrets);
  }

  /** A null removes the file. */
  write(files: Record<string, string | null>) {
    this.files = Object.fromEntries(Object.entries({ ...this.files, ...files }).filter(([, text]) => text !== null));
  }

  writeBrief(documents: Files) {
    this.brief = documents;
  }

  async discardWrites<T>(work: () => Promise<T>) {
    const tracked = this.#checkedOut;
    const part = (wanted: boolean) => Object.entries(this.files).filter(([path]) => path in tracked === wanted);
    const untracked = part(false);
    try {
      return await work();
    } finally {
      this.files = Object.fromEntries([...untracked, ...part(true)]);
    }
  }

  async fetch(path: string, revision: string, ref: string) {
    this.git.refs.set(ref, this.git.copy(this.#all.get(path).git, revision));
  }

  excludeAs(path: string) {
    for (const it of this.#all.get(path).#excluded) this.#excluded.add(it);
  }

  refreshHosts() {
    return false;
  }

  clearScratch() {}
  requireRoom() {}
  async copyGrantedFiles() {}
  async requireWalls() {}
  async backUp() {}

  #only(ignored: boolean): Files {
    const patterns = [...(this.files['.gitignore'] ?? '').split('\n'), ...this.#excluded];
    const isIgnored = (path: string) => !(path in this.#checkedOut) && patterns.includes(path);
    return Object.fromEntries(Object.entries(this.files).filter(([path]) => isIgnored(path) === ignored));
  }

  #lay(tree: string, kept: Files) {
    this.#checkedOut = this.git.filesOf(tree);
    this.files = { ...kept, ...this.#checkedOut };
    return tree;
  }
}

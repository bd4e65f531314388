import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  lutimesSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
  type Stats,
} from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { makePrivateFolder } from '#main/system/files/folders.ts';
import { encodePath } from '#main/system/git/objects.ts';
import { parseJson } from '#shared/text.ts';
import type { WorkspaceFolders } from './layout.ts';
import { allow, native, pin, statsOf } from './pinned.ts';

type Entry =
  | { kind: 'folder'; mode: number; entries: [string, Entry][] }
  | { kind: 'file'; stamp: string; copy: string; mode: number; mtimeMs: number }
  | { kind: 'link'; target: string }
  /** Git's business, or a socket or a pipe, which holds nothing. */
  | { kind: 'left' };

/** The work tree's paths that git looks after. */
export interface GitPaths {
  tracked: ReadonlySet<string>;
  submodules: readonly string[];
}

const left: Entry = { kind: 'left' };
const roots = ['tree', 'home', 'scratch', 'store'] as const;
const largeFileBytes = 4 * 1024 ** 2;

/** No process can set a file's change time. Where that counts whole seconds, a fresh one says nothing yet. */
function stampOf({ dev, ino, ctimeMs, size }: Stats): string {
  return ctimeMs % 1000 === 0 && Date.now() - ctimeMs < 2000 ? randomUUID() : `${dev}-${ino}-${ctimeMs}-${size}`;
}

const namesAt = (path: string): string[] => readdirSync(native(path), 'latin1');
const targetOf = (path: string): string => readlinkSync(native(path), 'latin1');

/**
 * Puts back all that commands can write, but for tracked files. It keeps a list of the files and one lasting copy of each,
 * so only what has changed is ever copied. An overlay would need a newer bubblewrap, and has no match on other systems.
 */
export class Checkpoint {
  readonly #folders: WorkspaceFolders;
  readonly #copiesFolder: string;
  readonly #listFile: string;
  readonly #openFile: string;
  #list: Partial<Record<(typeof roots)[number], Entry>> | null = null;
  #copies = new Set<string>();
  #used = new Set<string>();
  #changed = false;
  #tracked = new Set<string>();
  #readOnly = new Set<string>();
  #restedAt = 0;

  constructor(folders: WorkspaceFolders) {
    this.#folders = folders;
    this.#copiesFolder = join(folders.checkpoint, 'files');
    this.#listFile = join(folders.checkpoint, 'list.json');
    this.#openFile = join(folders.checkpoint, 'open');
  }

  /** It was saved and has not been restored, by this runner or by one that was killed. */
  get isOpen(): boolean {
    return existsSync(this.#openFile);
  }

  async save(paths: GitPaths): Promise<void> {
    const before = this.#begin(paths);
    const list: typeof before = {};
    this.#used = new Set();
    this.#changed = false;
    for (const root of roots) list[root] = await this.#save(encodePath(this.#folders[root]), root, before[root]);
    this.#list = list;
    if (this.#changed) {
      writeFileSync(`${this.#listFile}.new`, JSON.stringify(list), { flush: true });
      renameSync(`${this.#listFile}.new`, this.#listFile);
      for (const copy of this.#copies) if (!this.#used.has(copy)) rmSync(join(this.#copiesFolder, copy));
      this.#copies = this.#used;
    }
    writeFileSync(this.#openFile, '');
  }

  /** As `save`, when nothing has been written since the last `restore`. */
  reopen(): void {
    writeFileSync(this.#openFile, '');
  }

  async restore(paths: GitPaths): Promise<void> {
    const list = this.#begin(paths);
    for (const root of roots) if (list[root]) await this.#restore(encodePath(this.#folders[root]), root, list[root]);
    rmSync(this.#openFile, { force: true });
  }

  #begin({ tracked, submodules }: GitPaths): Partial<Record<(typeof roots)[number], Entry>> {
    const keyOf = (path: string): string => `tree/${encodePath(path)}`;
    this.#tracked = new Set([...tracked].map(keyOf));
    this.#readOnly = new Set(['.git', ...submodules].map(keyOf));
    if (this.#list) return this.#list;
    this.#copies = new Set(readdirSync(makePrivateFolder(this.#copiesFolder)));
    return (this.#list = (existsSync(this.#listFile) && parseJson(readFileSync(this.#listFile, 'utf8'))) || {});
  }

  async #save(path: string, key: string, before: Entry | undefined): Promise<Entry> {
    const stats = this.#readOnly.has(key) ? undefined : statsOf(path);
    if (stats?.isDirectory()) return this.#saveFolder(path, key, before);
    let entry = left;
    if (stats?.isSymbolicLink() && !this.#tracked.has(key)) {
      const target = targetOf(path);
      entry = before?.kind === 'link' && before.target === target ? before : { kind: 'link', target };
    } else if (stats?.isFile() && !this.#tracked.has(key)) {
      const same = before?.kind === 'file' && before.stamp === stampOf(stats) && this.#copies.has(before.copy);
      entry = same ? before : await this.#saveFile(path);
    }
    if (entry.kind === 'file') this.#used.add(entry.copy);
    this.#changed ||= entry === left ? before?.kind !== 'left' : entry !== before;
    return entry;
  }

  async #saveFolder(path: string, key: string, before: Entry | undefined): Promise<Entry> {
    await this.#rest();
    using folder = pin(path, 'folder');
    using _readable = allow(folder, 0o500);
    const { mode } = folder.stats;
    const known = new Map(before?.kind === 'folder' ? before.entries : []);
    const entries: [string, Entry][] = [];
    for (const name of namesAt(folder.path))
      entries.push([name, await this.#save(`${folder.path}/${name}`, `${key}/${name}`, known.get(name))]);
    this.#changed ||= before?.kind !== 'folder' || before.mode !== mode || known.size !== entries.length;
    return { kind: 'folder', mode, entries };
  }

  /** A copy is named after its stamp, so a file with several names, as pnpm makes, is kept once. */
  async #saveFile(path: string): Promise<Entry> {
    using file = pin(path, 'file');
    const { mode, mtimeMs, size } = file.stats;
    const stamp = stampOf(file.stats);
    if (!this.#copies.has(stamp)) {
      using _readable = allow(file, 0o400);
      // Under another name until it is whole, in case the runner is killed.
      const part = join(this.#folders.checkpoint, 'part');
      rmSync(part, { force: true });
      await copyNew(native(file.path), part, size);
      if ((mode & 0o600) !== 0o600) chmodSync(part, 0o600);
      renameSync(part, join(this.#copiesFolder, stamp));
      this.#copies.add(stamp);
    }
    return { kind: 'file', stamp, copy: stamp, mode, mtimeMs };
  }

  async #restore(path: string, key: string, entry: Entry | undefined): Promise<void> {
    if (this.#readOnly.has(key)) return;
    const stats = statsOf(path);
    if (stats?.isDirectory() && (!entry || entry.kind === 'folder')) return this.#restoreFolder(path, key, entry);
    if (this.#tracked.has(key) && entry?.kind !== 'folder' && !stats?.isDirectory()) return;
    if (entry?.kind === 'file' && stats?.isFile() && entry.stamp === stampOf(stats)) return;
    if (entry?.kind === 'link' && stats?.isSymbolicLink() && entry.target === targetOf(path)) return;
    if (entry?.kind === 'left' && (stats?.isSocket() || stats?.isFIFO())) return;
    if (stats?.isDirectory()) await this.#restoreFolder(path, '', undefined);
    else if (stats) unlinkSync(native(path));
    if (entry?.kind === 'link') symlinkSync(native(entry.target), native(path));
    if (entry?.kind === 'file') await this.#restoreFile(path, entry);
    if (entry?.kind !== 'folder') return;
    mkdirSync(native(path));
    await this.#restoreFolder(path, key, entry);
  }

  /** With no entry, the folder is new, and goes unless it holds a tracked file. */
  async #restoreFolder(
    path: string,
    key: string,
    entry: Extract<Entry, { kind: 'folder' }> | undefined,
  ): Promise<void> {
    await this.#rest();
    {
      using folder = pin(path, 'folder');
      using _writable = allow(folder, 0o700, entry?.mode ?? folder.stats.mode | 0o700);
      const known = new Map(entry?.entries);
      // New names go first: where letter case is ignored, one may be an old file under another spelling.
      for (const name of namesAt(folder.path))
        if (!known.has(name)) await this.#restore(`${folder.path}/${name}`, `${key}/${name}`, undefined);
      for (const [name, inner] of known) await this.#restore(`${folder.path}/${name}`, `${key}/${name}`, inner);
      if (entry || namesAt(folder.path).length > 0) return;
    }
    rmdirSync(native(path));
  }

  /** With its old time, by which build tools tell what is up to date. */
  async #restoreFile(path: string, entry: Extract<Entry, { kind: 'file' }>): Promise<void> {
    const copy = join(this.#copiesFolder, entry.copy);
    await copyNew(copy, native(path), statsOf(encodePath(copy))?.size ?? 0);
    lutimesSync(native(path), entry.mtimeMs / 1000, entry.mtimeMs / 1000);
    using file = pin(path, 'file');
    chmodSync(native(file.path), entry.mode);
    entry.stamp = stampOf(statsOf(path) ?? file.stats);
  }

  /** Synchronous calls are several times quicker, but the runner's timers must still fire. */
  async #rest(): Promise<void> {
    if (performance.now() - this.#restedAt < 50) return;
    await new Promise((resolve) => setImmediate(resolve));
    this.#restedAt = performance.now();
  }
}

/** It fails if `to` exists, so it never writes through a link. */
async function copyNew(from: string | Buffer, to: string | Buffer, bytes: number): Promise<void> {
  const flags = constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE;
  if (bytes > largeFileBytes) await copyFile(from, to, flags);
  else copyFileSync(from, to, flags);
}

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ProjectFiles } from '../files/project-files.ts';
import { git, nulSeparated } from './git.ts';

/** Paths are Latin-1 in `rawPath`, which carries any bytes back to git unharmed. */
export interface Change {
  status: 'A' | 'M' | 'D' | 'T';
  path: string;
  rawPath: string;
  before: TreeEntry;
  after: TreeEntry;
}

export interface TreeEntry {
  mode: string;
  hash: string;
}

export const decodePath = (rawPath: string): string => Buffer.from(rawPath, 'latin1').toString();
export const encodePath = (path: string): string => Buffer.from(path).toString('latin1');

// A task's gates ask for the same few diffs again and again, and one between two hashes never changes.
const recentDiffs = new Map<string, Promise<Change[]>>();
const mostRecentDiffs = 8;

export async function diffTrees(cwd: string, from: string, to: string): Promise<Change[]> {
  if (from === to) return [];
  const key = `${from} ${to}`;
  const changes = recentDiffs.get(key) ?? readDiff(cwd, from, to);
  if (/^[0-9a-f]{40,} [0-9a-f]{40,}$/.test(key)) recentDiffs.set(key, changes);
  for (const old of [...recentDiffs.keys()].slice(0, -mostRecentDiffs)) recentDiffs.delete(old);
  changes.catch(() => recentDiffs.delete(key));
  return [...(await changes)];
}

async function readDiff(cwd: string, from: string, to: string): Promise<Change[]> {
  const { stdout } = await git(cwd, ['diff-tree', '-r', '-z', '--no-renames', from, to]);
  return [...stdout.toString('latin1').matchAll(/:(\d+) (\d+) (\w+) (\w+) (\w)\0([^\0]+)\0/g)].map(
    ([, oldMode = '', mode = '', oldHash = '', hash = '', status, rawPath = '']) => ({
      status: status as Change['status'],
      path: decodePath(rawPath),
      rawPath,
      before: { mode: oldMode, hash: oldHash },
      after: { mode, hash },
    }),
  );
}

export async function listPaths(cwd: string, tree: string): Promise<string[]> {
  return nulSeparated((await git(cwd, ['ls-tree', '-r', '-z', '--full-tree', '--name-only', tree])).text);
}

/** `object` is a hash or `<tree>:<path>`. Null when it does not exist. */
export async function readBlob(cwd: string, object: string): Promise<Buffer | null> {
  const { exitCode, stdout } = await git(cwd, ['cat-file', 'blob', object], { expect: [128] });
  return exitCode === 0 ? stdout : null;
}

/** Several blobs in one call. A missing one, such as a submodule's commit, is empty. */
export async function readBlobs(cwd: string, hashes: string[]): Promise<Buffer[]> {
  if (hashes.length === 0) return [];
  const { stdout } = await git(cwd, ['cat-file', '--batch=%(objectsize)', '--buffer'], {
    input: `${hashes.join('\n')}\n`,
  });
  let at = 0;
  return hashes.map(() => {
    const start = stdout.indexOf('\n', at) + 1;
    const size = Number(stdout.toString('latin1', at, start));
    at = Number.isNaN(size) ? start : start + size + 1;
    return stdout.subarray(start, start + (size || 0));
  });
}

export async function readText(cwd: string, object: string): Promise<string> {
  return (await readBlob(cwd, object))?.toString() ?? '';
}

/** The files of a tree or a commit, each read only when it is asked for. */
export async function filesAt(cwd: string, tree: string): Promise<ProjectFiles> {
  return { paths: await listPaths(cwd, tree), read: (path) => readText(cwd, `${tree}:${path}`) };
}

/** With `filterAs`, the content gets the line-ending conversion that `git add` would give that path. */
export async function writeBlob(cwd: string, content: string | Buffer, filterAs?: string): Promise<string> {
  const source = content.length > 0 ? ['--stdin'] : ['--', '/dev/null'];
  const filter = filterAs === undefined ? '--no-filters' : `--path=${filterAs}`;
  return (await git(cwd, ['hash-object', '-w', filter, ...source], { input: content })).text;
}

export interface TreeEdit extends TreeEntry {
  rawPath: string;
}

export function indexInfo(edits: readonly TreeEdit[]): Buffer {
  return Buffer.from(edits.map(({ mode, hash, rawPath }) => `${mode} ${hash}\t${rawPath}\0`).join(''), 'latin1');
}

/** Runs `work` with a throwaway index that holds `tree`, if there is one, with `edits` made to it. */
export async function withIndexOf<T>(
  cwd: string,
  tree: string | null,
  edits: readonly TreeEdit[],
  work: (env: Record<string, string>) => Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'belay-index-'));
  const env = { GIT_INDEX_FILE: join(folder, 'index') };
  try {
    if (tree) await git(cwd, ['read-tree', tree], { env });
    await git(cwd, ['update-index', '--replace', '-z', '--index-info'], { env, input: indexInfo(edits) });
    return await work(env);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** A copy of `tree` with some entries replaced. A mode of zeros removes one. No work tree is involved. */
export async function editTree(cwd: string, tree: string, edits: readonly TreeEdit[]): Promise<string> {
  if (edits.length === 0) return tree;
  return (await withIndexOf(cwd, tree, edits, (env) => git(cwd, ['write-tree'], { env }))).text;
}

/** A copy of `tree` in which one file is as `source` has it, or is gone if `source` lacks it. */
export async function withFileOf(cwd: string, tree: string, path: string, source: string): Promise<string> {
  const change = (await diffTrees(cwd, tree, source)).find((it) => it.path === path);
  return editTree(cwd, tree, change ? [{ ...change.after, rawPath: change.rawPath }] : []);
}

export interface NewCommit {
  tree: string;
  parents: string[];
  message: string;
  identity: Record<string, string>;
  sign?: boolean;
  signal?: AbortSignal;
}

export async function writeCommit(cwd: string, commit: NewCommit): Promise<string> {
  const { tree, parents, message, identity, sign, signal } = commit;
  const args = ['commit-tree', sign ? '-S' : '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), tree];
  return (await git(cwd, args, { input: `${message.replaceAll('\0', '').trim()}\n`, env: identity, signal })).text;
}

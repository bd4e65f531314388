import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { git } from './git.ts';

/** The object that a revision names, or null. */
export async function resolveRef(cwd: string, revision: string): Promise<string | null> {
  const { text } = await git(cwd, ['cat-file', '--batch-check=%(objectname)'], { input: `${revision}\n` });
  return /^[0-9a-f]+$/.test(text) ? text : null;
}

export async function treeOf(cwd: string, commit: string): Promise<string> {
  return (await git(cwd, ['rev-parse', '--verify', `${commit}^{tree}`])).text;
}

/** With `from`, the move happens only if the ref still points there. */
export async function setRef(cwd: string, ref: string, to: string, from = '', why = 'belay'): Promise<void> {
  await git(cwd, ['update-ref', '-m', why, '-z', '--stdin'], {
    input: `start\0update ${ref}\0${to}\0${from}\0commit\0`,
  });
}

/** A new ref without the cost of a process. Only for a workspace, whose refs are files and have one writer. */
export function addLooseRef(gitDir: string, ref: string, to: string): void {
  const path = join(gitDir, ref);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.lock`, `${to}\n`);
  renameSync(`${path}.lock`, path);
}

export async function deleteRef(cwd: string, ref: string): Promise<void> {
  await git(cwd, ['update-ref', '-z', '--stdin'], { input: `start\0delete ${ref}\0\0commit\0` });
}

export async function listBranches(cwd: string): Promise<string[]> {
  return (await git(cwd, ['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads'])).text.split('\n');
}

/** Null when the two share no history, or one of them does not exist. */
export async function mergeBase(cwd: string, one: string, other: string): Promise<string | null> {
  return (await git(cwd, ['merge-base', one, other], { expect: [1, 128] })).text || null;
}

/** `ancestor` is a full hash. */
export async function isAncestor(cwd: string, ancestor: string, descendant: string): Promise<boolean> {
  return (await mergeBase(cwd, ancestor, descendant)) === ancestor;
}

/** `source` is the path of a repository or a bundle. */
export async function fetchRefs(cwd: string, source: string, refspecs: string[]): Promise<void> {
  const flags = ['--no-tags', '--no-write-fetch-head', '--update-shallow'];
  await git(cwd, ['fetch', ...flags, '--', source, ...refspecs]);
}

import { randomUUID } from 'node:crypto';
import { constants, createReadStream, existsSync } from 'node:fs';
import { copyFile, mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import which from 'which';
import { BelayError } from '#shared/errors.ts';
import { isFile } from '../files/folders.ts';
import { attributesIn } from './attributes.ts';
import { overlapBytes, pieceBytes, type BlobPiece } from './blob-pieces.ts';
import { gitPaths } from './checkout.ts';
import { git } from './git.ts';
import { readBlobs } from './objects.ts';

// Git holds only a pointer to a large file. The bytes are in a store, under their SHA-256, and no fetch or bundle carries
// them. Belay copies them between stores itself, so git-lfs is never asked to reach a server.

export const lfsAttribute = 'filter=lfs';

const pointer =
  /^version https:\/\/(?:git-lfs|hawser)\S+\r?\n(?:ext-.*\r?\n)*oid sha256:([0-9a-f]{64})\r?\nsize \d+\s*$/;

/** The user's `git-lfs`, or what keeps git from using it in this repository. */
export async function findGitLfs(repo: string): Promise<{ program: string } | { problem: string }> {
  const program = which.sync('git-lfs', { nothrow: true });
  if (!program) return { problem: 'git-lfs is not on the PATH. Install it, run `git lfs install` and `git lfs pull`' };
  const { text } = await git(repo, ['config', '--default=', '--get', 'filter.lfs.clean']);
  return text ? { program } : { problem: 'git is not set up for it. Run `git lfs install` and `git lfs pull`' };
}

export function lfsRefusal(repo: string, problem: string): BelayError {
  return new BelayError(
    'environment',
    `${repo} keeps files in Git LFS, but ${problem}, then try again. Without it, those files would be pointers.`,
  );
}

export async function lfsStoreOf(checkout: string): Promise<string> {
  const [{ commonDir }, { text }] = await Promise.all([
    gitPaths(checkout),
    git(checkout, ['config', '--type=path', '--default=lfs', '--get', 'lfs.storage']),
  ]);
  return resolve(commonDir, text);
}

export const holdsLargeFiles = (store: string): boolean => existsSync(join(store, 'objects'));

/** The large files that `revisions`, which are commits or trees and their negations, point to. */
export async function largeFilesIn(cwd: string, revisions: readonly string[]): Promise<string[]> {
  const filters = ['--filter=blob:limit=1024', '--filter=object:type=blob', '--filter-provided-objects'];
  const { text } = await git(cwd, ['rev-list', '--objects', '--no-object-names', ...filters, '--stdin'], {
    input: `${revisions.join('\n')}\n`,
  });
  const blobs = await readBlobs(cwd, text.split('\n').filter(Boolean));
  return blobs.flatMap((blob) => pointer.exec(blob.toString('latin1'))?.[1] ?? []);
}

const placeIn = (store: string, id: string): string => join(store, 'objects', id.slice(0, 2), id.slice(2, 4), id);

/** Puts the bytes that `store` has for each pointer in the pointer's place. */
export async function* throughPointers(pieces: AsyncIterable<BlobPiece>, store: string): AsyncGenerator<BlobPiece> {
  for await (const piece of pieces) {
    const id = piece.raw.length < 1024 && pointer.exec(piece.raw)?.[1];
    if (!id || !isFile(placeIn(store, id))) {
      yield piece;
      continue;
    }
    let raw = '';
    for await (const more of createReadStream(placeIn(store, id), { encoding: 'latin1', highWaterMark: pieceBytes })) {
      raw = raw.slice(-overlapBytes) + (more as string);
      yield { hash: piece.hash, raw, whole: false };
    }
  }
}

/** Copies each file from the first store that has it. Never a hard link, which a sandbox could write through. */
export async function copyLargeFiles(ids: readonly string[], sources: readonly string[], store: string): Promise<void> {
  for (const id of ids) {
    const target = placeIn(store, id);
    const source = sources.map((it) => placeIn(it, id)).find(isFile);
    if (!source || existsSync(target)) continue;
    const partial = `${target}.${randomUUID()}`;
    await mkdir(dirname(target), { recursive: true });
    try {
      await copyFile(source, partial, constants.COPYFILE_FICLONE);
      await rename(partial, target);
    } finally {
      await rm(partial, { force: true });
    }
  }
}

/** Refuses a move of the user's checkout that would leave pointers there, or send git-lfs to a server for the bytes. */
export async function requireLargeFiles(repo: string, from: string, tree: string): Promise<void> {
  if (!(await attributesIn(repo, tree)).includes(lfsAttribute)) return;
  const found = await findGitLfs(repo);
  if ('problem' in found) throw lfsRefusal(repo, found.problem);
  const [store, ids] = await Promise.all([lfsStoreOf(repo), largeFilesIn(repo, [tree, `^${from}^{tree}`])]);
  const missing = ids.find((id) => !isFile(placeIn(store, id)));
  if (!missing) return;
  const { text } = await git(repo, ['grep', '--no-color', '-l', '-F', '-e', missing, tree]);
  throw new BelayError(
    'wrong_state',
    `${text.split('\n')[0]?.slice(tree.length + 1)} is a Git LFS pointer to bytes that are neither in your repository nor in the workspace. Have the agent write the file itself, or discard the campaign. Nothing has been changed.`,
  );
}

import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { writeFileSync as writeAtomically } from 'atomically';
import { z } from 'zod';
import { toProblem } from '#shared/errors.ts';
import { isFile, isFolder, makePrivateFolder } from '#main/system/files/folders.ts';
import { readJson } from '#main/system/files/json.ts';
import { gitPaths } from '#main/system/git/checkout.ts';
import { projectFolder } from '#main/system/store/home.ts';

// A project's state is found by its repository's path. To know the repository again after a move, Belay leaves a mark
// in its git directory. A clone does not have the mark, and a copy has it in another inode.

const identitySchema = z.object({ repo: z.string(), mark: z.string(), inode: z.string() });
export type Identity = z.infer<typeof identitySchema>;

export const identityFile = 'repository.json';
const identityPath = (project: string): string => join(project, identityFile);

export function storedIdentity(project: string): Identity | null {
  return readJson(identityPath(project), identitySchema);
}

export function storeIdentity(project: string, identity: Identity): void {
  writeAtomically(identityPath(makePrivateFolder(project)), JSON.stringify(identity), {
    mode: 0o600,
    fsync: false,
    timeout: 0,
  });
}

export async function gitDirOf(repo: string): Promise<string> {
  return isFolder(join(repo, '.git')) ? join(repo, '.git') : (await gitPaths(repo)).gitDir;
}

const markPath = async (repo: string): Promise<string> => join(await gitDirOf(repo), 'belay-id');
const inodeOf = (path: string): string => String(statSync(path, { bigint: true }).ino);

/** Null for a repository that has never been marked. */
export async function identityOf(repo: string): Promise<Identity | null> {
  const path = await markPath(repo);
  if (!isFile(path)) return null;
  return { repo, mark: readFileSync(path, 'utf8').trim(), inode: inodeOf(path) };
}

/** Marks the repository, unless it has a mark of its own. A mark names its inode, which shows when it was copied. */
export async function ownIdentity(repo: string): Promise<Identity> {
  const found = await identityOf(repo);
  if (found?.mark.endsWith(` ${found.inode}`)) return found;
  const path = await markPath(repo);
  writeFileSync(path, '');
  const inode = inodeOf(path);
  const mark = `${randomUUID()} ${inode}`;
  writeFileSync(path, `${mark}\n`);
  return { repo, mark, inode };
}

/** Notes that the project's state belongs to the repository that is at its path now. */
export async function markRepository(repo: string): Promise<void> {
  const project = projectFolder(repo);
  try {
    const identity = await ownIdentity(repo);
    if (!isDeepStrictEqual(storedIdentity(project), identity)) storeIdentity(project, identity);
  } catch (error) {
    // A full or read-only disk is no reason not to read a campaign.
    if (toProblem(error).code === 'bug' && (error as NodeJS.ErrnoException).code !== 'EPERM') throw error;
  }
}

/** Whether `now` is the repository that `stored` was, and no copy of it. */
export function isSameRepository(stored: Identity, now: Identity): boolean {
  if (stored.mark !== now.mark) return false;
  // A move to another disk is a copy, after which the first folder is deleted.
  const otherDisk = statSync(nearestFolder(stored.repo)).dev !== statSync(now.repo).dev;
  return otherDisk ? !existsSync(stored.repo) : stored.inode === now.inode;
}

const nearestFolder = (path: string): string =>
  existsSync(path) || dirname(path) === path ? path : nearestFolder(dirname(path));

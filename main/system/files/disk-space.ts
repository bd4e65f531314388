import { randomBytes } from 'node:crypto';
import { closeSync, existsSync, openSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BelayError, messageOf } from '#shared/errors.ts';

const MB = 1024 ** 2;

/** Why nothing more can be written under `folder`, or null while its disk has free space. */
export function fullDisk(folder: string, neededMB = 1): string | null {
  const { blocks, bavail, bsize, files, ffree } = statfsSync(folder);
  // A file system with no fixed size, or no fixed number of files, gives zero for the total.
  const full = (blocks > 0 && bavail * bsize < neededMB * MB) || (files > 0 && ffree < 16);
  return full ? `${fullDiskWords(folder)} Free some space, then resume.` : null;
}

export const fullDiskWords = (folder: string): string => `The disk that holds ${folder} is full.`;

/** Which of `folders` had no room, if that is what caused `error`. Neither git nor the system says which disk it means. */
export function diskBehind(error: unknown, folders: string[]): string | null {
  const present = folders.filter(existsSync);
  const full = present.find((folder) => fullDisk(folder));
  const message = messageOf(error);
  if (full || !(mentionsFullDisk(message) || /\bEDQUOT\b|Out of diskspace/.test(message))) return full ?? null;
  // What was half written may have been removed since.
  const free = (folder: string): number => statfsSync(folder).bavail * statfsSync(folder).bsize;
  return present.toSorted((a, b) => free(a) - free(b))[0] ?? null;
}

/** Throws if the disk is full, so that a failure caused by that is not blamed on the agent's work. */
export function requireRoom(folder: string, neededMB?: number): void {
  const problem = fullDisk(folder, neededMB);
  if (problem) throw new BelayError('environment', problem);
}

/** Reserves disk space for a report and a last ledger row, in an unlinked file that goes with the process. */
export function reserveRoom(folder: string): Disposable {
  const path = join(folder, 'reserve');
  const fd = openSync(path, 'w', 0o600);
  try {
    rmSync(path);
    // Random, since a disk that compresses would set nothing aside for zeros.
    writeFileSync(fd, randomBytes(MB));
  } catch (error) {
    closeSync(fd);
    throw error;
  }
  return { [Symbol.dispose]: () => closeSync(fd) };
}

export function mentionsFullDisk(output: string): boolean {
  return /No space left on device|Disk quota exceeded/i.test(output);
}

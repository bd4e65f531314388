import { randomBytes } from 'node:crypto';
import { closeSync, openSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BelayError } from '#shared/errors.ts';

const MB = 1024 ** 2;

/** Why nothing more can be written under `folder`, or null while its disk has free space. */
export function fullDisk(folder: string, neededMB = 1): string | null {
  const { blocks, bavail, bsize, files, ffree } = statfsSync(folder);
  // A file system with no fixed size, or no fixed number of files, gives zero for the total.
  const full = (blocks > 0 && bavail * bsize < neededMB * MB) || (files > 0 && ffree < 16);
  return full ? `The disk that holds ${folder} is full. Free some space, then resume.` : null;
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

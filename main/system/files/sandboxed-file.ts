import { closeSync, constants, fstatSync, lstatSync, openSync, readFileSync } from 'node:fs';

/** Reads a file that a sandbox wrote, which may be a link to anywhere, a pipe, or endless. Null unless it is plain. */
export function readSandboxedFile(path: string, maxBytes: number): Buffer | 'too_large' | null {
  let fd: number;
  try {
    // Windows has no O_NOFOLLOW.
    if (lstatSync(path).isSymbolicLink()) return null;
    fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch {
    return null;
  }
  try {
    const stats = fstatSync(fd);
    if (!stats.isFile()) return null;
    return stats.size > maxBytes ? 'too_large' : readFileSync(fd);
  } finally {
    closeSync(fd);
  }
}

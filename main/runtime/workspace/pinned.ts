import { chmodSync, closeSync, constants, fstatSync, lstatSync, openSync, type Stats } from 'node:fs';

// Paths here are raw: one character for each byte, since the names that a sandbox writes need not be UTF-8.

/** A file or folder, held so that no process in a sandbox can put a link in its place while the host works on it. */
export interface Pinned extends Disposable {
  path: string;
  stats: Stats;
}

/** Linux's O_PATH, which needs no permission, and opens a pipe or a device without effect. */
const pathOnly = 0o10000000;

export const native = (path: string): string | Buffer => (/[^ -~]/.test(path) ? Buffer.from(path, 'latin1') : path);

export const statsOf = (path: string): Stats | undefined => lstatSync(native(path), { throwIfNoEntry: false });

/** Only Linux can name a path by its descriptor. Elsewhere the path is just checked. */
export function pin(path: string, kind: 'file' | 'folder'): Pinned {
  const fd = process.platform === 'linux' ? openSync(native(path), pathOnly | constants.O_NOFOLLOW) : null;
  const release = (): void => (fd === null ? undefined : closeSync(fd));
  const stats = fd === null ? lstatSync(native(path)) : fstatSync(fd);
  if (kind === 'file' ? stats.isFile() : stats.isDirectory())
    return { path: fd === null ? path : `/proc/self/fd/${fd}`, stats, [Symbol.dispose]: release };
  release();
  throw Object.assign(new Error(`${path} is no longer a ${kind}.`), { code: 'ENOENT' });
}

/** Gives the owner these rights, until the result is disposed of. Go's module cache, for one, is read-only. */
export function allow({ path, stats }: Pinned, rights: number, modeAfter = stats.mode): Disposable {
  const mode = stats.mode | rights;
  if (mode !== stats.mode) chmodSync(native(path), mode);
  return { [Symbol.dispose]: () => (mode === modeAfter ? undefined : chmodSync(native(path), modeAfter)) };
}

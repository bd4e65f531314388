import { chmod, lstat, readdir, rm } from 'node:fs/promises';

// A sandbox wrote these folders: no link in them is followed, and names are bytes, since they need not be UTF-8.

const child = (folder: Buffer, name: Buffer): Buffer => Buffer.concat([folder, Buffer.from('/'), name]);

/** The space that `paths` take on disk. A file with several names, as pnpm makes, counts once. */
export async function bytesOn(paths: readonly string[]): Promise<number> {
  const seen = new Set<number>();
  const folders: Buffer[] = [];
  const measure = async (path: Buffer): Promise<number> => {
    // Files come and go while a campaign runs.
    const stats = await lstat(path).catch(() => null);
    if (!stats || seen.has(stats.ino)) return 0;
    if (stats.isDirectory()) folders.push(path);
    else if (stats.nlink > 1) seen.add(stats.ino);
    return stats.blocks * 512;
  };
  let total = 0;
  for (let batch: Buffer[] = paths.map((path) => Buffer.from(path)); batch.length + folders.length > 0;) {
    for (const bytes of await Promise.all(batch.map(measure))) total += bytes;
    batch = (await Promise.all(folders.splice(-32).map(entriesOf))).flat();
  }
  return total;
}

async function entriesOf(folder: Buffer): Promise<Buffer[]> {
  return (await readdir(folder, 'buffer').catch(() => [])).map((name) => child(folder, name));
}

/** Removes a folder even if parts of it are read-only, as Go's module cache is. Nothing else may be writing there. */
export async function removeFolder(path: string): Promise<void> {
  await unlock(Buffer.from(path));
  await rm(path, { recursive: true, force: true });
}

async function unlock(path: Buffer): Promise<void> {
  const stats = await lstat(path).catch(() => null);
  if (!stats?.isDirectory()) return;
  if ((stats.mode & 0o700) !== 0o700) await chmod(path, 0o700);
  for (const entry of await readdir(path, { encoding: 'buffer', withFileTypes: true }))
    if (entry.isDirectory()) await unlock(child(path, Buffer.from(entry.name)));
}

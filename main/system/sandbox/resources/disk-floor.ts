import { statfsSync } from 'node:fs';

const MB = 1024 ** 2;

export interface DiskRoom {
  folder: string;
  free: number;
  floor: number;
}

/** Null for a folder that has gone, or a file system with no fixed size. */
export function diskRoom(folder: string, wantedFloor: number): DiskRoom | null {
  try {
    const { blocks, bavail, bsize } = statfsSync(folder);
    const floor = Math.min(wantedFloor, Math.floor((blocks * bsize) / 20 / MB) * MB);
    return blocks > 0 ? { folder, free: bavail * bsize, floor } : null;
  } catch {
    return null;
  }
}

/**
 * Returns a function that gives the disk with the least room above its floor. On a disk that is short of room from the
 * start, half of what is left may be used: otherwise nothing could run there, not even to clear up.
 */
export function watchDisks(folders: readonly string[], wantedFloor: number): () => DiskRoom | undefined {
  const atStart = wantedFloor > 0 ? folders.flatMap((folder) => diskRoom(folder, wantedFloor) ?? []) : [];
  return () =>
    atStart
      .flatMap(({ folder, free }) => diskRoom(folder, Math.min(wantedFloor, free / 2)) ?? [])
      .toSorted((a, b) => a.free - a.floor - (b.free - b.floor))[0];
}

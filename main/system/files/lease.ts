import { tryLock } from 'fs-native-extensions';
import { closeSync, existsSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { makePrivateFolder } from './folders.ts';

// A lease is the kernel's lock on an open file, so it ends with its holder however that dies.
// The locking package is pinned, because its 1.6 crashes Node 20 as it loads.

export type Lease = Disposable;

export function tryLease(path: string): Lease | null {
  makePrivateFolder(dirname(path));
  // Windows will not lock a file that is open only for appending.
  const fd = openSync(path, 'a+', 0o600);
  if (!tryLock(fd)) {
    closeSync(fd);
    return null;
  }
  let held = true;
  return {
    [Symbol.dispose]: () => {
      if (held) closeSync(fd);
      held = false;
    },
  };
}

/** Retries for `waitMs`. The default outlasts the brief lock that `isLeased` takes. */
export async function takeLease(path: string, waitMs = 250): Promise<Lease | null> {
  const deadline = Date.now() + waitMs;
  for (;;) {
    const lease = tryLease(path);
    if (lease || Date.now() >= deadline) return lease;
    await delay(20);
  }
}

export function isLeased(path: string): boolean {
  if (!existsSync(path)) return false;
  const fd = openSync(path, 'r');
  try {
    return !tryLock(fd, { shared: true });
  } finally {
    closeSync(fd);
  }
}

import { writeFileSync as writeAtomically } from 'atomically';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { IndexLock } from '#main/system/git/index-lock.ts';
import { encodePath, readBlob, writeBlob } from '#main/system/git/objects.ts';
import { statAt } from '#main/system/git/user-files.ts';

// A change to the working and staged versions of the user's plan, as data that the journal can store and reverse.

/** Bytes as Latin-1, so that JSON carries them. Null where there is no such version. */
const versionsSchema = z.object({ working: z.string().nullable(), staged: z.string().nullable() });
export type Versions = z.infer<typeof versionsSchema>;

export const planEditSchema = z.object({ path: z.string(), before: versionsSchema, after: versionsSchema });
export type PlanEdit = z.infer<typeof planEditSchema>;

export async function versionAt(checkout: string, object: string): Promise<string | null> {
  return (await readBlob(checkout, object))?.toString('latin1') ?? null;
}

export async function readVersions(checkout: string, path: string): Promise<Versions> {
  const isFile = statAt(checkout, encodePath(path))?.isFile();
  return {
    working: isFile ? readFileSync(join(checkout, path), 'latin1') : null,
    staged: await versionAt(checkout, `:0:${path}`),
  };
}

/** Changes only a version that is still as `before` has it, so an edit made meanwhile stays. */
export async function editPlan(index: IndexLock, { path, before, after }: PlanEdit): Promise<void> {
  const { checkout } = index;
  const now = await readVersions(checkout, path);
  if (now.working === before.working && after.working !== null && after.working !== now.working)
    writeAtomically(join(checkout, path), Buffer.from(after.working, 'latin1'));
  if (now.staged !== before.staged || now.staged === after.staged) return;
  const hash = after.staged === null ? null : await writeBlob(checkout, Buffer.from(after.staged, 'latin1'));
  const change = hash ? ['--add', '--cacheinfo', `100644,${hash},${path}`] : ['--force-remove', '--', path];
  await index.git(['update-index', ...change]);
}

import { writeFileSync as writeAtomically } from 'atomically';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { readJson } from '#main/system/files/json.ts';
import type { IndexLock } from '#main/system/git/index-lock.ts';
import { encodePath, readBlob, writeBlob } from '#main/system/git/objects.ts';
import { obstacleAt, statAt } from '#main/system/git/user-files.ts';
import type { Landing } from './landing.ts';
import { retick } from './plan-ticks.ts';

// The plan is the one file that both the user and the branch are expected to have changed. When the user has a version
// of their own, git does not check that file out, and Belay ticks its boxes in place.

/** Bytes as Latin-1, so that JSON carries them. Null where there is no such version. */
const versionsSchema = z.object({ working: z.string().nullable(), staged: z.string().nullable() });
type Versions = z.infer<typeof versionsSchema>;

export const planEditSchema = z.object({ path: z.string(), before: versionsSchema, after: versionsSchema });
export type PlanEdit = z.infer<typeof planEditSchema>;

/** A link or a folder in the plan's place is an obstacle like any other. */
export function isPlainOrAbsent(checkout: string, path: string): boolean {
  const rawPath = encodePath(path);
  return statAt(checkout, rawPath)?.isFile() ?? obstacleAt(checkout, rawPath) === null;
}

async function versionAt(checkout: string, object: string): Promise<string | null> {
  return (await readBlob(checkout, object))?.toString('latin1') ?? null;
}

async function readVersions(checkout: string, path: string): Promise<Versions> {
  const isFile = statAt(checkout, encodePath(path))?.isFile();
  return {
    working: isFile ? readFileSync(join(checkout, path), 'latin1') : null,
    staged: await versionAt(checkout, `:0:${path}`),
  };
}

/** What a landing does to the user's own plan. Null when they have none, and git can update the file as usual. */
export async function decidePlanEdit(
  checkout: string,
  { plan, planBackup, from, to, direction }: Landing,
  endangered: boolean,
): Promise<PlanEdit | null> {
  const atMerge = direction === 'undo' ? readJson(planBackup, planEditSchema) : null;
  if (!plan || !(endangered || atMerge) || !isPlainOrAbsent(checkout, plan.path)) return null;
  const { path } = plan;
  const [before, committed, coming] = await Promise.all([
    readVersions(checkout, path),
    versionAt(checkout, `${from}:${path}`),
    versionAt(checkout, `${to}:${path}`),
  ]);
  const next = (place: keyof Versions): string | null => {
    const version = before[place];
    if (atMerge?.after[place] === version) return atMerge.before[place];
    // `git add --intent-to-add` stages an empty file.
    if (place === 'staged' && (version || null) === (committed || null)) return coming;
    if (direction === 'undo' || version === null) return version;
    return retick(Buffer.from(version, 'latin1'), plan).toString('latin1');
  };
  return { path, before, after: { working: next('working'), staged: next('staged') } };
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
  await index.git(['update-index', '--verbose', ...change]);
}

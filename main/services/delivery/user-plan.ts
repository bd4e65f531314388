import { readJson } from '#main/system/files/json.ts';
import { encodePath } from '#main/system/git/objects.ts';
import { obstacleAt, statAt } from '#main/system/git/user-files.ts';
import type { Landing } from './landing.ts';
import { planEditSchema, readVersions, versionAt, type PlanEdit, type Versions } from './plan-edit.ts';
import { retick } from './plan-ticks.ts';

// The plan is the one file that both the user and the branch are expected to have changed. When the user has a version
// of their own, git does not check that file out, and Belay ticks its boxes in place.

/** A link or a folder in the plan's place is an obstacle like any other. */
export function isPlainOrAbsent(checkout: string, path: string): boolean {
  const rawPath = encodePath(path);
  return statAt(checkout, rawPath)?.isFile() ?? obstacleAt(checkout, rawPath) === null;
}

/** What a landing does to the user's own plan. Null when they have none, and git can update the file as usual. */
export async function decidePlanEdit(
  checkout: string,
  { plan, planBackup, from, to, direction }: Landing,
  endangered: boolean,
): Promise<PlanEdit | null> {
  const atMerge = direction === 'undo' ? readJson(planBackup, planEditSchema) : null;
  if (!plan || !isPlainOrAbsent(checkout, plan.path)) return null;
  const { path } = plan;
  const [before, committed, coming] = await Promise.all([
    readVersions(checkout, path),
    versionAt(checkout, `${from}:${path}`),
    versionAt(checkout, `${to}:${path}`),
  ]);
  // No commit holds the ticks of a plan that the user's git ignores or encrypts.
  const tickedNowhere = direction === 'merge' && plan.tasks.length > 0 && committed === coming;
  if (!(endangered || atMerge || tickedNowhere)) return null;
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

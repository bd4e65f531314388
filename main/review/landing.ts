import { writeFileSync as writeAtomically } from 'atomically';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { BelayError } from '#shared/errors.ts';
import { listSome } from '#shared/text.ts';
import { checkoutOf, endangeredPaths, whyBusy } from '../git/checkout.ts';
import { git } from '../git/git.ts';
import { readBlob, writeBlob } from '../git/objects.ts';
import { resolveRef, setRef } from '../git/refs.ts';
import { isFile } from '../store/files.ts';
import { retick, type PlanTicks } from './plan-ticks.ts';

/** A move of the base branch, and of its checkout if it has one: forward to a merge, or back from it. */
export interface Landing {
  repo: string;
  branch: string;
  from: string;
  to: string;
  direction: 'merge' | 'undo';
  plan: PlanTicks | null;
  /** Where the user's version of the plan is kept while it is out of git's way, and afterwards for an undo. */
  planBackup: string;
}

/** Refuses a landing that would disturb the user's work. Returns the checkout that it would update. */
export async function requireRoomToLand({
  repo,
  branch,
  from,
  to,
  plan,
}: Omit<Landing, 'direction' | 'planBackup'>): Promise<string | null> {
  const checkout = await checkoutOf(repo, branch);
  const busy = await whyBusy(checkout ?? repo);
  if (busy) throw new BelayError('checkout_busy', `${busy} Nothing has been changed.`);
  const endangered = checkout ? (await endangeredPaths(checkout, from, to)).filter((path) => path !== plan?.path) : [];
  if (endangered.length > 0) {
    throw new BelayError(
      'would_overwrite',
      `This would overwrite your uncommitted work in ${listSome(endangered)}. Commit, stash or move it, then try again. Nothing has been changed.`,
    );
  }
  return checkout;
}

/** False if the base is no longer where the landing starts. */
export async function land(landing: Landing): Promise<boolean> {
  const { repo, branch, from, to, direction } = landing;
  if ((await resolveRef(repo, `refs/heads/${branch}`)) !== from) return false;
  const checkout = await requireRoomToLand(landing);
  if (!checkout) {
    await setRef(repo, `refs/heads/${branch}`, to, from);
    return true;
  }
  const putPlanBack = await setPlanAside(checkout, landing);
  let landed = false;
  try {
    await (direction === 'merge' ? fastForward(checkout, to) : stepBack(checkout, landing));
    landed = true;
  } finally {
    await putPlanBack(landed);
  }
  return true;
}

async function fastForward(checkout: string, to: string): Promise<void> {
  const flags = [
    '--ff-only',
    '--no-autostash',
    '--no-overwrite-ignore',
    '--no-verify-signatures',
    '--no-squash',
    '--no-stat',
  ];
  refuseOnFailure(await git(checkout, ['merge', ...flags, to], { expect: [1, 2, 128] }));
}

async function stepBack(checkout: string, { branch, from, to }: Landing): Promise<void> {
  await git(checkout, ['update-index', '-q', '--refresh'], { expect: [1] });
  refuseOnFailure(await git(checkout, ['read-tree', '-m', '-u', from, to], { expect: [128] }));
  await setRef(checkout, `refs/heads/${branch}`, to, from);
}

function refuseOnFailure({ exitCode, stderr }: { exitCode: number; stderr: string }): void {
  if (exitCode !== 0)
    throw new BelayError(
      'would_overwrite',
      `Git would not update your checkout, and nothing has been changed:\n${stderr}`,
    );
}

/**
 * The plan is the one file that both the user and the branch are expected to have changed. Their staged and unstaged
 * versions are taken out of git's way, and the returned function puts them back, ticked if the merge landed.
 */
async function setPlanAside(
  checkout: string,
  { plan, planBackup, from, to, direction }: Landing,
): Promise<(landed: boolean) => Promise<void>> {
  const nothing = async (): Promise<void> => {};
  if (direction === 'merge') rmSync(planBackup, { force: true });
  if (!plan) return nothing;
  const [committed, coming, staged] = await Promise.all(
    [`${from}:`, `${to}:`, ':0:'].map((place) => resolveRef(checkout, place + plan.path)),
  );
  const file = join(checkout, plan.path);
  const beforeMerge = direction === 'undo' && existsSync(planBackup) ? readFileSync(planBackup) : null;
  const endangered = (await endangeredPaths(checkout, from, to)).includes(plan.path);
  if (committed === coming || !(endangered || beforeMerge)) return nothing;

  const working = isFile(file) ? readFileSync(file) : null;
  if (working) writeAtomically(direction === 'merge' ? planBackup : `${planBackup}.undo`, working);
  const stage = (hash: string | null | undefined): Promise<unknown> =>
    git(checkout, [
      'update-index',
      '--verbose',
      ...(hash ? ['--add', '--cacheinfo', `100644,${hash},${plan.path}`] : ['--force-remove', '--', plan.path]),
    ]);
  await stage(committed);
  if (committed) await git(checkout, ['checkout-index', '--force', '--index', '--', plan.path]);
  else rmSync(file, { force: true });

  return async (landed) => {
    const update = (version: Buffer): Buffer => {
      if (!landed) return version;
      if (direction === 'merge') return retick(version, plan);
      return beforeMerge && retick(beforeMerge, plan).equals(version) ? beforeMerge : version;
    };
    if (working) writeAtomically(file, update(working));
    else if (committed) rmSync(file, { force: true });
    if (staged === committed) return;
    const stagedVersion = staged ? await readBlob(checkout, staged) : null;
    await stage(stagedVersion && (await writeBlob(checkout, update(stagedVersion))));
  };
}

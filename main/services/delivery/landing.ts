import { rmSync } from 'node:fs';
import { writeFileSync as writeAtomically } from 'atomically';
import { diskBehind, fullDiskWords, reserveRoom } from '#main/system/files/disk-space.ts';
import { checkoutOf, detachedCheckouts, gitPaths, whyBusy } from '#main/system/git/checkout.ts';
import { IndexLock } from '#main/system/git/index-lock.ts';
import { withFileOf } from '#main/system/git/objects.ts';
import { resolveRef, setRef } from '#main/system/git/refs.ts';
import { currentBranch } from '#main/system/git/repository.ts';
import { endangeredPaths } from '#main/system/git/user-files.ts';
import { projectFolder } from '#main/system/store/home.ts';
import { BelayError, toProblem } from '#shared/errors.ts';
import { listSome } from '#shared/text.ts';
import { closeJournal, openJournal, settleJournal, type Journal } from './journal.ts';
import { editPlan } from './plan-edit.ts';
import type { PlanTicks } from './plan-ticks.ts';
import { decidePlanEdit, isPlainOrAbsent } from './user-plan.ts';

/** A move of the base branch, and of its checkout if it has one: forward to a merge, or back from it. */
export interface Landing {
  repo: string;
  branch: string;
  from: string;
  to: string;
  direction: 'merge' | 'undo';
  plan: PlanTicks | null;
  /** Where a merge keeps the user's version of the plan, for an undo to give back. */
  planBackup: string;
}

type Move = Omit<Landing, 'direction' | 'planBackup'>;

/** Refuses a landing that would disturb the user's work. Returns the checkout that it would update. */
export async function requireSafeToLand(move: Move): Promise<string | null> {
  return (await checkCheckout(move)).checkout;
}

async function checkCheckout({
  repo,
  branch,
  from,
  to,
  plan,
}: Move): Promise<{ checkout: string | null; ownPlan: boolean }> {
  const checkout = await checkoutOf(repo, branch);
  // A branch that is being rebased or bisected shows as a detached HEAD.
  for (const folder of checkout ? [checkout] : await detachedCheckouts(repo)) {
    const busy = await whyBusy(folder);
    if (busy) throw new BelayError('checkout_busy', `${busy} Nothing has been changed.`);
  }
  if (!checkout) return { checkout, ownPlan: false };
  const endangered = await endangeredPaths(checkout, from, to);
  const others = endangered.filter((path) => path !== plan?.path || !isPlainOrAbsent(checkout, path));
  if (others.length > 0) {
    throw new BelayError(
      'would_overwrite',
      `This would overwrite your uncommitted work in ${listSome(others)}. Commit, stash or move it, then try again. Nothing has been changed.`,
    );
  }
  return { checkout, ownPlan: endangered.length > 0 };
}

/** False if the base is no longer where the landing starts. `signal` counts only until the first write. */
export async function land(landing: Landing, signal?: AbortSignal): Promise<boolean> {
  const { repo, branch, from, to, direction, planBackup } = landing;
  await settleJournal(repo);
  if ((await resolveRef(repo, `refs/heads/${branch}`)) !== from) return false;
  const { checkout, ownPlan } = await checkCheckout(landing);
  const plan = checkout ? await decidePlanEdit(checkout, landing, ownPlan) : null;
  signal?.throwIfAborted();
  if (direction === 'merge' && plan) writeAtomically(planBackup, JSON.stringify(plan), { mode: 0o600 });
  else if (direction === 'merge') rmSync(planBackup, { force: true });
  if (!checkout) {
    await setRef(repo, `refs/heads/${branch}`, to, from, `belay: ${direction}`);
    return true;
  }
  const tree = plan ? await withFileOf(repo, to, plan.path, from) : to;
  const { gitDir } = await gitPaths(checkout);
  let reserve: Disposable | undefined;
  try {
    // Taking a landing back needs room too.
    reserve = reserveRoom(gitDir);
    return await updateCheckout(repo, gitDir, { checkout, branch, from, to, direction, tree, plan });
  } catch (error) {
    // Asked first, since taking the landing back frees what it wrote.
    const disk = toProblem(error).code === 'environment' && diskBehind(error, [checkout, gitDir, projectFolder(repo)]);
    reserve?.[Symbol.dispose]();
    reserve = undefined;
    await settleJournal(repo);
    throw disk ? new BelayError('environment', fullDiskWords(disk)) : error;
  } finally {
    reserve?.[Symbol.dispose]();
  }
}

async function updateCheckout(repo: string, gitDir: string, journal: Journal): Promise<boolean> {
  const { checkout, branch, from, to, direction, tree, plan } = journal;
  // Until the dry run has passed, a crash leaves only the index lock to remove, so the journal lists no changes.
  openJournal(repo, { ...journal, tree: from, plan: null });
  let landed = false;
  {
    using index = new IndexLock(checkout, gitDir);
    if ((await currentBranch(checkout)) === branch && (await resolveRef(checkout, 'HEAD')) === from) {
      await index.git(['update-index', '-q', '--refresh'], { expect: [1] });
      await readTree(index, ['--dry-run', from, tree]);
      openJournal(repo, journal);
      await readTree(index, [from, tree]);
      if (plan) await editPlan(index, plan);
      index.publish();
      await setRef(checkout, `refs/heads/${branch}`, to, from, `belay: ${direction}`);
      landed = true;
    }
  }
  closeJournal(repo);
  return landed;
}

async function readTree(index: IndexLock, args: string[]): Promise<void> {
  const { exitCode, stderr } = await index.git(['read-tree', '-m', '-u', '--no-recurse-submodules', ...args], {
    expect: [128],
  });
  // Git also fails when it cannot write: for want of room or of permission, or because a filter failed.
  const inTheWay = /would be (overwritten|removed)|would lose|not uptodate/.test(stderr);
  if (exitCode !== 0)
    throw new BelayError(
      inTheWay ? 'would_overwrite' : 'environment',
      `Git would not update your checkout, and nothing has been changed:\n${stderr}`,
    );
}

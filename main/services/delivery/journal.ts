import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeFileSync as writeAtomically } from 'atomically';
import { z } from 'zod';
import { makePrivateFolder } from '#main/system/files/folders.ts';
import { readJson } from '#main/system/files/json.ts';
import { checkoutOf, gitPaths } from '#main/system/git/checkout.ts';
import { IndexLock } from '#main/system/git/index-lock.ts';
import { diffTrees } from '#main/system/git/objects.ts';
import { isAncestor } from '#main/system/git/refs.ts';
import { rollBack } from '#main/system/git/roll-back.ts';
import { projectFolder } from '#main/system/store/home.ts';
import { editPlan, planEditSchema } from './plan-edit.ts';

// A landing writes this before it touches the checkout, and moves the branch last. So if the journal outlives it, the
// branch tells whether everything was done, or whatever was done must be taken back.

const journalSchema = z.object({
  checkout: z.string(),
  branch: z.string(),
  from: z.string(),
  to: z.string(),
  direction: z.enum(['merge', 'undo']),
  /** The tree that git is to check out: that of `to`, less any change to a plan of the user's own. */
  tree: z.string(),
  plan: planEditSchema.nullable(),
});
export type Journal = z.infer<typeof journalSchema>;

const journalPath = (repo: string): string => join(projectFolder(repo), 'landing.json');

export function hasJournal(repo: string): boolean {
  return existsSync(journalPath(repo));
}

export function openJournal(repo: string, journal: Journal): void {
  makePrivateFolder(projectFolder(repo));
  writeAtomically(journalPath(repo), JSON.stringify(journal), { mode: 0o600 });
}

export function closeJournal(repo: string): void {
  rmSync(journalPath(repo), { force: true });
}

/** Clears up after a landing that failed or was killed. It can be cut short itself. Needs the landing lease. */
export async function settleJournal(repo: string): Promise<void> {
  const journal = readJson(journalPath(repo), journalSchema);
  // The checkout may have moved since, with the repository.
  const checkout =
    journal && (existsSync(journal.checkout) ? journal.checkout : await checkoutOf(repo, journal.branch));
  if (checkout) await settle({ ...journal, checkout });
  closeJournal(repo);
}

async function settle({ checkout, branch, from, to, direction, tree, plan }: Journal): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const { gitDir, commonDir } = await gitPaths(checkout);
  using index = new IndexLock(checkout, gitDir);
  const refLock = join(commonDir, `${ref}.lock`);
  if (existsSync(refLock) && readFileSync(refLock, 'utf8').trim() === to)
    for (const lock of [join(gitDir, 'HEAD.lock'), refLock]) rmSync(lock, { force: true });
  const landed = direction === 'merge' ? await isAncestor(checkout, to, ref) : !(await isAncestor(checkout, from, ref));
  if (landed) return;
  // Paths that the user has committed or checked out since then are left alone.
  const theirs = new Set((await diffTrees(checkout, from, 'HEAD')).map(({ rawPath }) => rawPath));
  const changes = (await diffTrees(checkout, from, tree)).filter(({ rawPath }) => !theirs.has(rawPath));
  await rollBack(index, changes);
  if (plan) await editPlan(index, { path: plan.path, before: plan.after, after: plan.before });
  await index.git(['update-index', '-q', '--refresh'], { expect: [1] });
  index.publish();
}

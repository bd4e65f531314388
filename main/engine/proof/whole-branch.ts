import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import type { TreeEdit } from '#main/system/git/objects.ts';
import type { Doubt } from '#shared/proof/doubts.ts';
import { checkOldBehaviour } from './old-behaviour.ts';
import { splitChange } from './sides.ts';
import type { Submission } from './submission.ts';

/**
 * Runs the first version of every test on the final source, since one change can weaken a test and a later one break
 * what it tested. `trees` are the branch's, oldest first. `known` are the doubts that have been raised already.
 */
export async function checkWholeBranch(
  runner: CommandRunner,
  submission: Omit<Submission, 'before' | 'after'>,
  trees: readonly string[],
  known: readonly Doubt[],
): Promise<Doubt[]> {
  const { git } = runner;
  const [first] = trees;
  const last = trees.at(-1);
  if (!first || !last || trees.length < 3) return [];
  // The base, with each file that the branch added as it was when it was added.
  const added = new Map<string, TreeEdit>();
  for (const [index, tree] of trees.slice(1).entries())
    for (const { status, rawPath, after } of await git.diff(trees[index] ?? first, tree))
      if (status === 'A' && !added.has(rawPath)) added.set(rawPath, { ...after, rawPath });
  const whole = { ...submission, before: await git.editTree(first, [...added.values()]), after: last };
  const sides = await splitChange(git, whole);
  if (sides.tests.length === 0) return [];
  const doubts = await checkOldBehaviour(runner, whole, sides, { results: submission.reference, quick: false });
  return doubts.filter(({ kind, text }) => kind === 'changed_behaviour' && !known.some((it) => it.text === text));
}

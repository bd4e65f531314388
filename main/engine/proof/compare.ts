import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { countBeyondSample, sample } from '#main/runtime/gates/sample.ts';
import { without } from '#main/runtime/gates/test-report.ts';
import { limits } from '#shared/limits.ts';
import type { Doubt } from '#shared/proof/doubts.ts';
import type { TreeComparison } from '#shared/proof/evidence.ts';
import { doubtsInDiff } from './diff-doubts.ts';
import { wasCodeNeeded, type EarlierRun } from './needed.ts';
import { checkOldBehaviour } from './old-behaviour.ts';
import { splitChange, type Sides } from './sides.ts';
import type { PassingRun, Submission } from './submission.ts';
import { about } from './test-doubts.ts';
import { findUnrunFile, type UnrunFile } from './unrun-files.ts';

export interface Compared {
  trees: TreeComparison;
  /** Why the tests did not really pass after all, if they did not. */
  failure: string | null;
}

/** The experiments that follow a passing run: whether the code was needed, and whether the old behaviour is kept. */
export async function compareTrees(
  runner: CommandRunner,
  submission: Submission,
  passing: PassingRun,
  earlier?: EarlierRun,
): Promise<Compared> {
  const { git } = runner;
  const { results } = passing;
  const { reference } = submission;
  const sides = await splitChange(git, submission);
  const unrun = await findUnrunFile(runner, submission, sides, passing);
  const need = await wasCodeNeeded(runner, submission, sides, passing, earlier);
  const unaccounted = unaccountedFor(passing, unrun);
  const bornSkipped = without(results?.skipped ?? [], [...(reference?.skipped ?? []), ...(reference?.passed ?? [])]);
  const doubts = [
    ...(await checkOldBehaviour(runner, submission, sides, passing)),
    ...(unaccounted ? [unaccounted] : []),
    ...(await about(git, submission, 'test_skipped', bornSkipped, 'is new, and is skipped')),
    ...(await doubtsInDiff(git, submission, sides)),
  ];
  const trees = {
    ...need,
    obstacle: unaccounted?.text ?? (need.needed ? null : whyNotNeeded(sides)),
    exitCodesOnly: !results,
    excused: sample(results?.failed ?? []),
    excusedCount: countBeyondSample(results?.failed),
    doubts: doubts.slice(0, limits.doubts),
  };
  return {
    trees,
    failure: unrun?.began ? `${unrun.path} ends before its tests have run, and yet is counted as passing.` : null,
  };
}

function unaccountedFor({ results }: PassingRun, unrun: UnrunFile | null): Doubt | null {
  if (unrun) return { kind: 'unaccounted', path: unrun.path, text: `The test command does not run ${unrun.path}.` };
  if (!results || results.accounted) return null;
  return {
    kind: 'unaccounted',
    text: 'The test command exits with an error, and the tests that failed before any work may be hiding another failure.',
  };
}

function whyNotNeeded({ tests, source }: Sides): string {
  if (source.length === 0) return 'Only the test side changed, so there is no code to prove.';
  return tests.length === 0 ? 'No test was added or changed.' : 'Its tests pass without its code too.';
}

/** For a change that no experiment suits, such as a merge. */
export function notCompared(obstacle: string, { results }: PassingRun, doubts: Doubt[] = []): TreeComparison {
  return {
    needed: false,
    failedBefore: [],
    asserted: false,
    obstacle,
    exitCodesOnly: !results,
    excused: sample(results?.failed ?? []),
    excusedCount: countBeyondSample(results?.failed),
    doubts,
  };
}

import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { countBeyondSample, sample } from '#main/runtime/gates/sample.ts';
import { foundNoTests } from '#main/runtime/gates/suite.ts';
import { looksLikeCrash } from '#main/runtime/toolchains/reports/crashes.ts';
import { without, type TestResults } from '#main/runtime/gates/test-report.ts';
import type { WorkspaceGit } from '#main/runtime/workspace/workspace-git.ts';
import type { TreeEdit } from '#main/system/git/objects.ts';
import type { TreeComparison } from '#shared/proof/evidence.ts';
import { commandsForTests, newlyPassing, withoutKnownFailures } from './own-tests.ts';
import { hasTestsInSource, type Sides } from './sides.ts';
import type { PassingRun, Submission } from './submission.ts';

// Was the code needed? The new test side is run on the old source, where one of the change's own tests has to fail.

export type Need = Pick<TreeComparison, 'needed' | 'failedBefore' | 'failedBeforeCount' | 'asserted'>;

/** A run that may already have made the experiment: the red gate's. */
export interface EarlierRun {
  tree: string;
  results: TestResults | null;
  command: string | null;
  tail: string;
}

interface Failure {
  names: string[];
  asserted: boolean;
  /** How many more runs have to agree, since a test can fail by chance and a build cannot. */
  confirmations: number;
}

const unbuilt: Failure = { names: [], asserted: false, confirmations: 0 };
const notNeeded: Need = { needed: false, failedBefore: [], asserted: false };

export async function wasCodeNeeded(
  runner: CommandRunner,
  submission: Submission,
  sides: Sides,
  passing: PassingRun,
  earlier?: EarlierRun,
): Promise<Need> {
  const { git } = runner;
  const { before, reference, timeoutMs } = submission;
  const fixes = without(reference?.failed ?? [], passing.results?.failed ?? []).length > 0 && !passing.quick;
  if (sides.source.length === 0 || (sides.tests.length === 0 && !fixes)) return notNeeded;
  const failureIn = failureFinder(submission, sides, passing);
  // Where there should have been a report, nothing was built.
  const byExitCode = (tail: string): Failure =>
    passing.results ? unbuilt : { names: [], asserted: !looksLikeCrash(tail), confirmations: 1 };
  let seen: Failure | null = null;
  const same = earlier && (await isSameExperiment(git, before, sides, earlier)) ? earlier : null;
  if (same?.results) seen = failureIn(same.results);
  else if (same && !passing.results && same.command === submission.commands.test) seen = byExitCode(same.tail);
  if (seen?.confirmations === 0) return needFrom(seen);

  runner.note('Running the new tests on the old source.');
  const oldSource = same?.tree ?? (await git.editTree(before, sides.newTestsOnOldSource));
  const tree = await withoutKnownFailures(git, oldSource, passing);
  for (const { script, hasPassed } of await commandsForTests(git, submission, sides.tests, passing.quick)) {
    const tryOnce = async (): Promise<Failure | null> => {
      const { result: run } = await runner.onTree(tree, () => runner.run(script, timeoutMs));
      if (run.exitCode === null || foundNoTests(run)) return null;
      const named = run.results && failureIn(run.results);
      if (
        !named &&
        hasPassed &&
        run.results &&
        hasTestsInSource(sides) &&
        lacksAny(run.results, newlyPassing(submission, passing))
      )
        return unbuilt;
      if (named || !hasPassed || run.exitCode === 0 || run.results?.failed.length) return named;
      return byExitCode(run.tail);
    };
    let failure = seen ?? (await tryOnce());
    for (let more = failure?.confirmations ?? 0; failure && more > 0; more--)
      failure = common(failure, await tryOnce());
    if (failure) return needFrom(failure);
  }
  return notNeeded;
}

function lacksAny({ passed, failed, skipped }: TestResults, names: string[]): boolean {
  return without(names, [...passed, ...failed, ...skipped]).length > 0;
}

function needFrom({ names, asserted }: Failure): Need {
  return { needed: true, failedBefore: sample(names), failedBeforeCount: countBeyondSample(names), asserted };
}

function common(first: Failure, second: Failure | null): Failure | null {
  const names = first.names.filter((name) => second?.names.includes(name));
  return second && (names.length > 0 || first.names.length === 0) ? { ...first, names } : null;
}

/** Picks, from the results on the old source, the failures that are the change's own. */
function failureFinder(
  submission: Submission,
  sides: Sides,
  passing: PassingRun,
): (results: TestResults) => Failure | null {
  const fresh = new Set(newlyPassing(submission, passing));
  // An old test is the change's own only if the change may have edited it, or what it compares with.
  const edited = sides.tests.some(({ status }) => status !== 'A');
  const own = edited ? new Set(passing.results?.passed) : fresh;
  const knownBefore = new Set([...(submission.reference?.passed ?? []), ...(submission.reference?.failed ?? [])]);
  return ({ failed, crashed = [], unloaded = [] }) => {
    const names = without(failed, unloaded).filter((name) => own.has(name));
    if (names.length > 0) {
      const confirmations = names.every((name) => knownBefore.has(name)) ? 2 : 1;
      return { names, asserted: without(names, crashed).length > 0, confirmations };
    }
    return own.size > 0 && without(unloaded, passing.results?.failed ?? []).length > 0 ? unbuilt : null;
  };
}

async function isSameExperiment(
  git: WorkspaceGit,
  before: string,
  sides: Sides,
  { tree }: EarlierRun,
): Promise<boolean> {
  const key = (edits: TreeEdit[]): string =>
    edits.map(({ mode, hash, rawPath }) => `${mode} ${hash} ${rawPath}`).join('\0');
  const then = (await git.diff(before, tree)).map(({ after, rawPath }) => ({ ...after, rawPath }));
  return key(then) === key(sides.newTestsOnOldSource);
}

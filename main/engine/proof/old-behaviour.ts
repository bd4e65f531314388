import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { runWithFlakeRetry, testProblem } from '#main/runtime/gates/suite.ts';
import { without, type TestResults } from '#main/runtime/gates/test-report.ts';
import type { Doubt } from '#shared/proof/doubts.ts';
import { commandsForTests } from './own-tests.ts';
import { isNamedAsTest, type Sides } from './sides.ts';
import type { PassingRun, Submission } from './submission.ts';
import { about } from './test-doubts.ts';

// Is the old behaviour kept? The old test side is run on the new source, where all that passed before has to pass.

const namesAFile = (name: string): boolean => /^\S+\.[cm]?[jt]sx?$/.test(name);

export function lostTests(before: TestResults | null, now: TestResults | null): string[] {
  const passing = now?.passed ?? [];
  // A runner may report a file without tests under the file's name, until it has some.
  return without(before?.passed ?? [], passing).filter((name) => !namesAFile(name) || passing.length === 0);
}

/** The doubts of kind `changed_behaviour` are the answer "no". */
export async function checkOldBehaviour(
  runner: CommandRunner,
  submission: Submission,
  sides: Sides,
  passing: PassingRun,
): Promise<Doubt[]> {
  const { git } = runner;
  const { after, commands, reference, timeoutMs } = submission;
  const lost = passing.quick ? [] : lostTests(reference, passing.results);
  const edited = sides.tests.filter((change) => change.status !== 'A' || sides.setup.includes(change));
  if (edited.length === 0)
    return about(git, submission, 'changed_behaviour', lost, 'passed before, and no longer runs');

  runner.note('Running the old tests on the new source.');
  const tree = await git.editTree(after, sides.oldTestsOnNewSource);
  const onlyTestFiles = lost.length === 0 && edited.every(({ path, status }) => status === 'M' && isNamedAsTest(path));
  const [narrowest] = onlyTestFiles ? await commandsForTests(git, submission, edited, passing.quick) : [];
  const checks = sides.setup.length > 0 ? commands.checks : [];
  const request = {
    tree,
    commands: { setup: null, test: narrowest?.script ?? commands.test, checks },
    timeoutMs,
    reference,
  };
  const { verdict, run, results, facts, reason } = await runWithFlakeRetry(
    runner,
    { ...request, mayBeEmpty: async () => true },
    reference,
  );
  // With no verdict, the commands only rewrote a tracked file, such as a lockfile.
  const broke = verdict === 'fail' || (verdict === 'none' && !!run && testProblem(run, reference) !== null);
  const failing = facts?.names ?? [];
  const stillLost = failing.length > 0 || broke ? [] : without(lost, (results ?? run?.results)?.passed ?? []);
  const unnamed: Doubt = {
    kind: 'changed_behaviour',
    text: `The tests and checks as they were fail on the new source. ${reason}`,
    path: edited[0]?.path,
  };
  return [
    ...(broke && failing.length === 0 ? [unnamed] : []),
    ...(await about(
      git,
      submission,
      'changed_behaviour',
      failing,
      'passed before, and as it was then it fails on the new source',
    )),
    ...(await about(git, submission, 'changed_behaviour', stillLost, 'passed before, and no longer runs')),
    ...(await about(
      git,
      submission,
      'test_removed',
      without(lost, [...failing, ...stillLost]),
      'was removed, renamed or skipped',
    )),
  ];
}

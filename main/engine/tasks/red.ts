import type { CommandRun, CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { runQuickTest } from '#main/runtime/gates/quick.ts';
import { changedUnderneath } from '#main/runtime/gates/run-gate.ts';
import { foundNoTests, newFailures, testProblem } from '#main/runtime/gates/suite.ts';
import type { TestResults } from '#main/runtime/gates/test-report.ts';
import { howItFailed, setupFailed, type Verdict } from '#main/runtime/gates/verdict.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { listSome, plural } from '#shared/text.ts';
import { commandsForTests } from '../proof/own-tests.ts';
import { hasTestsInSource, splitChange } from '../proof/sides.ts';
import { mayBeExcused, quickTestOfTask } from './quick.ts';
import { submissionOf } from './submission.ts';

/** Passes when the task's tests fail on the previous commit's source. It steers the agent, and decides no proof. */
export async function red(state: LaneState, runner: CommandRunner): Promise<Verdict> {
  const submission = await submissionOf(state, runner);
  const { before, after: tree, commands, timeoutMs } = submission;
  if (!commands.test)
    return { verdict: 'none', reason: 'There is no test command yet, so no test can fail first.', tree };
  const reference = runner.loadResults(state.reference?.results);
  const sides = await splitChange(runner.git, submission);
  const implemented = sides.source.length > 0;
  if (sides.tests.every(({ status }) => status === 'D')) {
    if (implemented && reference?.failed.length)
      return {
        verdict: 'pass',
        reason: 'No test was added, but some already fail, and the task may be to fix them.',
        tree,
        facts: { implemented },
      };
    return {
      verdict: 'fail',
      reason: 'No test was added or changed. Write one that fails, or reply with "no_red" if none can come first.',
      tree,
    };
  }
  if (hasTestsInSource(sides)) {
    const reason = 'Tests and code were written into one file, so the green gate will tell whether they need it.';
    return { verdict: 'pass', reason, tree, facts: { implemented } };
  }
  const failedSetup = await runner.setUp(tree, commands.setup, timeoutMs);
  if (failedSetup) return setupFailed(tree, failedSetup);

  const judged = implemented ? await runner.workspace.workTree.checkoutEdited(before, sides.newTestsOnOldSource) : tree;
  const judge = async (work: () => Promise<CommandRun>, runnerExists: boolean): Promise<Verdict> => {
    const { result: run, changed } = await runner.onTree(judged, work);
    if (changed.length > 0) return changedUnderneath(judged, changed, run);
    const verdict = judgeRed(run, reference, runnerExists);
    return { ...verdict, tree: judged, run, results: run.results, facts: { ...verdict.facts, implemented } };
  };
  const decided = (verdict: Verdict): Verdict => ({ ...verdict, facts: { ...verdict.facts, quick: 'decided' } });

  const quick = quickTestOfTask(state, sides.tests);
  if (quick) {
    const first = await judge(() => runQuickTest(runner, quick, timeoutMs), false);
    if (first.verdict === 'pass' && !mayBeExcused(first.results, reference)) return decided(first);
    runner.note('Running the whole suite, because quick_test showed no new failure.');
  }
  const [narrowed] = quick ? [] : await commandsForTests(runner.git, submission, sides.tests, false);
  if (narrowed && narrowed.script !== commands.test) {
    const first = await judge(() => runner.run(narrowed.script, timeoutMs), false);
    if (first.verdict === 'pass' && first.facts?.failures) return decided(first);
    // The whole suite would hang as well.
    if (first.run?.timedOut) return first;
    runner.note('Running the whole suite, because the task’s own test files named no new failure.');
  }
  const runnerExists = !!state.reference?.commands.test && sides.tests.every(({ status }) => status !== 'D');
  const { test } = commands;
  return judge(() => runner.run(test, timeoutMs), runnerExists);
}

export function judgeRed(run: CommandRun, reference: TestResults | null, runnerExists = false): Omit<Verdict, 'tree'> {
  // 126 and 127 are the shell's own. From a runner that has worked before, they mean a program that the task is to write.
  const neverStarted = !runnerExists && (run.exitCode === 126 || run.exitCode === 127);
  if (run.exitCode === null || neverStarted || foundNoTests(run)) {
    return { verdict: 'fail', reason: `${howItFailed(run)}, which is not a failing test.` };
  }
  if (!testProblem(run, reference)) {
    return {
      verdict: 'fail',
      reason:
        'The tests pass without the task’s code, so they do not test it. Make one fail for the missing behaviour, or reply with "no_red" if the behaviour already exists.',
    };
  }
  const names = newFailures(run, reference);
  if (names.length === 0) return { verdict: 'pass', reason: 'The tests fail without the task’s code.' };
  const reason = `${plural(names.length, 'test')} ${names.length === 1 ? 'fails' : 'fail'} without the task’s code: ${listSome(names)}.`;
  return { verdict: 'pass', reason, facts: { failures: names.length, names } };
}

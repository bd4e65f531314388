import type { CommandRun, CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { commandsFor } from '#main/runtime/gates/commands.ts';
import { narrowedTest } from '#main/runtime/gates/narrowed.ts';
import { runQuickTest } from '#main/runtime/gates/quick.ts';
import { changedUnderneath } from '#main/runtime/gates/run-gate.ts';
import { foundNoTests, newFailures, testProblem } from '#main/runtime/gates/suite.ts';
import { testFileMatcher } from '#main/runtime/gates/test-files.ts';
import type { TestResults } from '#main/runtime/gates/test-report.ts';
import { commandLimitMs, howItFailed, setupFailed, type Verdict } from '#main/runtime/gates/verdict.ts';
import { mentionsFullDisk } from '#main/system/files/disk-space.ts';
import type { Change } from '#main/system/git/objects.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { listSome, plural } from '#shared/text.ts';
import { mayBeExcused, quickTestOfTask } from './quick.ts';

const inlineTest = /#\[(\w+::)?test\b|#\[cfg\(test\)\]|^\s*>>> |import\.meta\.vitest|^\s*test\s+"|^\s*\/\/[/!] ```/;
// What the tests need in order to be run at all, in a project that had no test command before.
const harness = /(^|\/)(package\.json|pyproject\.toml|Cargo\.toml|go\.mod|[Mm]akefile|[^/]*\.config\.[^/]+)$/;

/** Passes when the task's tests, laid on the previous commit's source, show a failure that is not excused. */
export async function red(state: LaneState, runner: CommandRunner): Promise<Verdict> {
  const {
    head,
    lane: { tree },
  } = state;
  const commands = await commandsFor(state, runner, tree);
  const { test } = commands;
  if (!test) return { verdict: 'none', reason: 'There is no test command yet, so no test can fail first.', tree };
  const changes = await runner.git.diff(head.tree, tree);
  const isTest = testFileMatcher(state);
  const separate = changes.some(({ path, status }) => isTest(path) && status !== 'D');
  if (!separate && !(await addsInlineTests(runner, changes))) {
    return {
      verdict: 'fail',
      reason: 'No test was added or changed. Write one that fails, or reply with "no_red" if none can come first.',
      tree,
    };
  }
  const timeoutMs = commandLimitMs(state);
  const failedSetup = await runner.setUp(tree, commands.setup, timeoutMs);
  if (failedSetup) return setupFailed(tree, failedSetup);

  const isNewProject = !state.reference?.commands.test;
  const carried = ({ path }: Change): boolean =>
    isTest(path) || /(^|\/)\.gitignore$/.test(path) || (isNewProject && harness.test(path));
  const overlay = separate && !changes.every(carried);
  const edits = changes.filter(carried).map(({ after, rawPath }) => ({ ...after, rawPath }));
  const judged = overlay ? await runner.workspace.workTree.checkoutEdited(head.tree, edits) : tree;
  const runnerExists = !isNewProject && !changes.some((change) => carried(change) && change.status === 'D');
  const reference = runner.loadResults(state.reference?.results);
  const judge = async (work: () => Promise<CommandRun>, exists: boolean): Promise<Verdict> => {
    const { result: run, changed } = await runner.onTree(judged, work);
    if (changed.length > 0) return changedUnderneath(judged, changed, run);
    const verdict = judgeRed(run, reference, exists);
    return { ...verdict, tree: judged, run, results: run.results, facts: { ...verdict.facts, implemented: overlay } };
  };

  const quick = quickTestOfTask(state, overlay ? changes.filter(carried) : changes);
  if (quick) {
    const first = await judge(() => runQuickTest(runner, quick, timeoutMs), false);
    if (first.verdict === 'pass' && !mayBeExcused(first.results, reference))
      return { ...first, facts: { ...first.facts, quick: 'decided' } };
    runner.note('Running the whole suite, because quick_test showed no new failure.');
  }
  const ownTests = changes.filter(({ path, status }) => isTest(path) && status !== 'D').map(({ path }) => path);
  const narrowed = !quick && (await narrowedTest(state, runner.git, ownTests));
  if (narrowed) {
    const first = await judge(() => runner.run(narrowed, timeoutMs), false);
    if (first.verdict === 'pass' && first.facts?.failures)
      return { ...first, facts: { ...first.facts, quick: 'decided' } };
    // The whole suite would hang as well.
    if (first.run?.timedOut) return first;
    runner.note('Running the whole suite, because the task’s own test files named no new failure.');
  }
  return judge(() => runner.run(test, timeoutMs), runnerExists);
}

async function addsInlineTests(runner: CommandRunner, changes: readonly Change[]): Promise<boolean> {
  for (const change of changes.filter(({ path }) => /\.(rs|py|zig|[cm]?[jt]sx?)$/.test(path))) {
    const { added } = await runner.git.lines(change);
    if (
      added.some((line) => inlineTest.test(line) || (change.path.endsWith('.rs') && /\bassert(_eq|_ne)?!/.test(line)))
    )
      return true;
    // A project's own macro may write its tests, so a macro call that is added to the test module counts.
    const source = change.path.endsWith('.rs') && change.status === 'M' ? await runner.git.read(change.after.hash) : '';
    const testModule = source.split('#[cfg(test)]').slice(1).join('').split('\n');
    if (added.some((line) => /\w!\(/.test(line) && testModule.includes(line))) return true;
  }
  return false;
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
  if (mentionsFullDisk(run.tail)) {
    return {
      verdict: 'fail',
      reason:
        'The output speaks of a full disk, which is not a failing test. If the tests print those words on purpose, keep them out of the output, or do the whole task and reply with "no_red".',
    };
  }
  const names = newFailures(run, reference);
  if (names.length === 0) return { verdict: 'pass', reason: 'The tests fail without the task’s code.' };
  const reason = `${plural(names.length, 'test')} ${names.length === 1 ? 'fails' : 'fail'} without the task’s code: ${listSome(names)}.`;
  return { verdict: 'pass', reason, facts: { failures: names.length, names } };
}

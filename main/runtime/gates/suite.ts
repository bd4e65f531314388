import type { Commands } from '#shared/schemas/settings.ts';
import { listSome, plural } from '#shared/text.ts';
import type { CommandRunner, CommandRun } from './command-runner.ts';
import { runQuickTest, type QuickTest } from './quick.ts';
import { changedUnderneath } from './run-gate.ts';
import { without, type TestResults } from './test-report.ts';
import { howItFailed, setupFailed, type Verdict } from './verdict.ts';

export interface SuiteRequest {
  tree: string;
  commands: Commands;
  /** Runs in place of the test command. */
  quick?: QuickTest;
  timeoutMs: number;
  /** The results whose failures are excused. At the baseline, they are the run's own. */
  reference: TestResults | null | 'baseline';
  /** Whether finding no tests is acceptable. */
  mayBeEmpty: () => Promise<boolean>;
}

const mostFlakyTests = 3;

export function foundNoTests({ exitCode, results, tail }: CommandRun): boolean {
  if (results && results.passed.length + results.failed.length > 0) return false;
  // Node's "Could not find" is matched narrowly, since a compiler says the same of code that is not written yet.
  const saysSo = /no tests? (files? )?(were )?(found|ran|to run)|^could not find '|couldn.t find any files/im;
  return exitCode !== 0 && saysSo.test(tail);
}

/** Failures that `reference` does not already have. */
export function newFailures(run: CommandRun, reference: TestResults | null): string[] {
  return without(run.results?.failed ?? [], reference?.failed ?? []);
}

/** Why a run of the tests is not green, if it is not. */
export function testProblem(run: CommandRun, reference: TestResults | null): string | null {
  if (run.exitCode === null) return `${howItFailed(run)}.`;
  const failures = newFailures(run, reference);
  if (failures.length > 0) return `${plural(failures.length, 'test')} failed: ${listSome(failures)}.`;
  const excused = !!run.results && run.results.failed.length > 0 && run.results.passed.length > 0;
  return run.exitCode === 0 || excused ? null : `${howItFailed(run)}.`;
}

/** Setup if it is due, then the tests, then each check. It stops at the first failure. */
export async function runSuite(runner: CommandRunner, request: SuiteRequest): Promise<Verdict> {
  const { tree, commands, timeoutMs, reference } = request;
  const failedSetup = await runner.setUp(tree, commands.setup, timeoutMs);
  if (failedSetup) return setupFailed(tree, failedSetup);
  if (!commands.test && commands.checks.length === 0) {
    return { verdict: 'pass', reason: 'There are no tests yet, and no checks.', tree, facts: { commands } };
  }
  const { result, changed } = await runner.onTree(tree, () => testAndCheck(runner, request), {
    trusted: reference === 'baseline',
  });
  return changed.length > 0 ? changedUnderneath(tree, changed, result.run) : result;
}

/** A failure looks flaky when only a few tests fail and all of them passed at the last commit. */
export async function runWithFlakeRetry(
  runner: CommandRunner,
  request: SuiteRequest,
  before: TestResults | null,
): Promise<Verdict> {
  const first = await runSuite(runner, request);
  const names = first.facts?.names ?? [];
  if (
    first.verdict !== 'fail' ||
    names.length === 0 ||
    names.length > mostFlakyTests ||
    without(names, before?.passed ?? []).length > 0
  )
    return first;
  runner.note('Only tests that passed before have failed. Running once more, in case they are flaky.');
  const second = await runSuite(runner, request);
  return second.verdict === 'pass'
    ? { ...second, reason: `${second.reason} Flaky, and passed on a second run: ${listSome(names)}.` }
    : second;
}

async function testAndCheck(runner: CommandRunner, request: SuiteRequest): Promise<Verdict> {
  const { tree, commands, quick, timeoutMs, reference, mayBeEmpty } = request;
  const ran = quick
    ? await runQuickTest(runner, quick, timeoutMs)
    : commands.test
      ? await runner.run(commands.test, timeoutMs)
      : null;
  const tests = ran && foundNoTests(ran) && (await mayBeEmpty()) ? null : ran;
  const results = tests?.results ?? null;
  const excused = reference === 'baseline' ? results : reference;
  const problem = tests && testProblem(tests, excused);
  if (tests && problem) {
    const names = newFailures(tests, excused);
    return {
      verdict: 'fail',
      reason: problem,
      tree,
      run: tests,
      results,
      facts: results ? { failures: names.length, names } : {},
    };
  }
  let run = tests;
  for (const command of commands.checks) {
    const check = await runner.run(command, timeoutMs);
    if (check.exitCode !== 0)
      return { verdict: 'fail', reason: `A check failed: ${howItFailed(check)}.`, tree, run: check, results };
    run ??= check;
  }
  return { verdict: 'pass', reason: passWords(tests, request), tree, run, results, facts: { commands } };
}

function passWords(tests: CommandRun | null, { commands: { checks }, quick }: SuiteRequest): string {
  const { passed = [], failed = [] } = tests?.results ?? {};
  return [
    !tests
      ? 'There are no tests yet.'
      : tests.results
        ? `${plural(passed.length, 'test')} passed.`
        : 'The tests passed.',
    quick && `That was quick_test, on ${plural(quick.paths.length, 'changed file')}.`,
    failed.length > 0 &&
      `${plural(failed.length, 'test')} that failed before any work began ${failed.length === 1 ? 'is' : 'are'} excused.`,
    checks.length > 0 && `${plural(checks.length, 'check')} passed.`,
  ]
    .filter(Boolean)
    .join(' ');
}

import type { Commands } from '#shared/schemas/settings.ts';
import { listSome, plural } from '#shared/text.ts';
import type { CommandRun, CommandRunner } from './command-runner.ts';
import { accountForExitCode } from './known-failures.ts';
import { runQuickTest, type QuickTest } from './quick.ts';
import { changedUnderneath } from './run-gate.ts';
import type { SuiteResults } from './suite-results.ts';
import { without, type TestResults } from './test-report.ts';
import { howItFailed, setupFailed, type Verdict } from './verdict.ts';

export interface SuiteRequest {
  tree: string;
  commands: Commands;
  /** Runs in place of the test command. */
  quick?: QuickTest;
  timeoutMs: number;
  /** The results whose failures are excused. At the baseline, they are the run's own. */
  reference: SuiteResults | null | 'baseline';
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
  if (changed.length > 0) return changedUnderneath(tree, changed, result.run);
  const { verdict, run, results } = result;
  if (verdict !== 'pass' || !run || !results) return result;
  return run.exitCode === 0
    ? { ...result, results: { ...results, accounted: true } }
    : afterKnownFailures(runner, request, result, results);
}

async function afterKnownFailures(
  runner: CommandRunner,
  request: SuiteRequest,
  passed: Verdict,
  first: TestResults,
): Promise<Verdict> {
  const { tree, reference } = request;
  const accounting = { tree, results: first, reference, runTests: () => runTests(runner, request) };
  const { results, failure } = await accountForExitCode(runner, accounting);
  if (!failure) {
    const doubt = results.accounted
      ? ''
      : ' They could not be left out of a run that passes, so they may be hiding another failure.';
    return { ...passed, results, reason: passed.reason + doubt };
  }
  const names = newFailures(failure, results);
  const problem =
    names.length > 0 ? `${plural(names.length, 'test')} failed: ${listSome(names)}` : howItFailed(failure);
  const reason = `With the tests that failed before any work left out, ${problem}.`;
  return { verdict: 'fail', reason, tree, run: failure, results, facts: { failures: names.length, names } };
}

function runTests(runner: CommandRunner, { commands, quick, timeoutMs }: SuiteRequest): Promise<CommandRun> {
  return quick ? runQuickTest(runner, quick, timeoutMs) : runner.run(commands.test ?? '', timeoutMs);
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
  const ran = quick || commands.test ? await runTests(runner, request) : null;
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
  return {
    verdict: 'pass',
    reason: passWords(tests, request),
    tree,
    run,
    results,
    facts: { commands, tests_ms: tests?.durationMs },
  };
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
      `${plural(failed.length, 'test')} that failed before any work began ${failed.length === 1 ? 'is' : 'are'} excused: ${listSome(failed)}.`,
    checks.length > 0 && `${plural(checks.length, 'check')} passed.`,
  ]
    .filter(Boolean)
    .join(' ');
}

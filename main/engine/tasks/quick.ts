import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { isManifest } from '#main/runtime/toolchains/index.ts';
import { quickTestFor, type QuickTest } from '#main/runtime/gates/quick.ts';
import { foundNoTests, runWithFlakeRetry, type SuiteRequest } from '#main/runtime/gates/suite.ts';
import { testFileMatcher } from '#main/runtime/gates/test-files.ts';
import { without, type TestResults } from '#main/runtime/gates/test-report.ts';
import type { Verdict } from '#main/runtime/gates/verdict.ts';
import type { Change } from '#main/system/git/objects.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { knownResults, redWasWhole } from './known-results.ts';

// `quick_test` decides a task's gate when its answer is plain. Whatever it leaves in doubt goes to `test`.

/** A repair and a merge from the base are about the whole project, not about the files that they touch. */
export function quickTestOfTask(state: LaneState, changes: readonly Change[]): QuickTest | null {
  const { tasks } = state.work;
  const { cursor } = state.lane;
  const isRepair = tasks.some(({ id, origin }) => id === cursor?.task && origin === 'repair');
  return isRepair || state.lane.incoming || !state.reference?.commands.test
    ? null
    : quickTestFor(state.settings, changes);
}

/** With no report of its own, a failed run cannot be told from the failures that the baseline excuses. */
export function mayBeExcused(results: TestResults | null | undefined, reference: TestResults | null): boolean {
  return !results && !!reference?.failed.length;
}

/** The green gate's commands. */
export async function runForTask(state: LaneState, runner: CommandRunner, request: SuiteRequest): Promise<Verdict> {
  const before = knownResults(state, runner);
  const changes = await runner.git.diff(state.head.tree, state.lane.tree);
  const { red } = state.lane.cursor ?? {};
  // Tests that only `test` saw fail must be seen by it to pass.
  const quick = red && redWasWhole(state) ? null : quickTestOfTask(state, changes);
  if (!quick) return runWithFlakeRetry(runner, request, before);

  const first = await runWithFlakeRetry(runner, { ...request, quick, mayBeEmpty: async () => false }, before);
  const { run } = first;
  const failedUnnamed =
    first.verdict === 'fail' && run?.command === quick.command && !run.timedOut && !first.facts?.failures;
  const doubt = failedUnnamed
    ? `quick_test ${foundNoTests(run) ? 'found no tests' : 'failed without naming a test'}`
    : first.verdict === 'pass' && (await doubtAboutPass(state, runner, changes, first.results ?? null));
  // Without `commands`, the receipt does not become the reference: it says nothing of the tests that were left out.
  if (!doubt) return { ...first, facts: { ...first.facts, commands: undefined, quick: 'decided' } };

  runner.note(`Running the whole suite, because ${doubt}.`);
  const whole = await runWithFlakeRetry(runner, request, before);
  return failedUnnamed && whole.verdict === 'pass'
    ? { ...whole, facts: { ...whole.facts, quick: 'overruled' } }
    : whole;
}

const importLine = /^\s*(import|from|use)\b|\brequire\(/;

async function doubtAboutPass(
  state: LaneState,
  runner: CommandRunner,
  changes: readonly Change[],
  now: TestResults | null,
): Promise<string | null> {
  const { cursor } = state.lane;
  if (cursor?.declared.changed_tests) return 'the agent says that it changed the tests';
  const wide = changes.find(({ path, status }) => status === 'D' || isManifest(path));
  if (wide) return `${wide.path} was ${wide.status === 'D' ? 'deleted' : 'changed'}`;
  const known = knownResults(state, runner);
  const atRed = runner.loadResults(cursor?.red?.results);
  const failedAtRed = without(atRed?.failed ?? [], [...(atRed?.unloaded ?? []), ...(known?.failed ?? [])]);
  if (without(failedAtRed, now?.passed ?? []).length > 0) return 'a test that failed at the red gate has not passed';
  if (without(now?.skipped ?? [], known?.skipped ?? []).some((name) => known?.passed.includes(name)))
    return 'a test that passed before was skipped';
  // Only a report of the whole suite tells a test that is gone from one that was not selected.
  const isTest = testFileMatcher(state);
  for (const change of known ? changes.filter(({ path, status }) => isTest(path) && status !== 'A') : []) {
    const { removed } = await runner.git.lines(change);
    if (removed.some(({ text }) => text.trim() !== '' && !importLine.test(text)))
      return `${change.path} had lines changed or removed`;
  }
  return null;
}

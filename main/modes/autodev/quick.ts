import type { CampaignState } from '#shared/ledger/state.ts';
import type { Bench } from '../../gates/bench.ts';
import { isManifest } from '../../gates/manifests.ts';
import { quickTestFor, type QuickTest } from '../../gates/quick.ts';
import { foundNoTests, runWithFlakeRetry, type SuiteRequest } from '../../gates/suite.ts';
import { testFileMatcher } from '../../gates/test-files.ts';
import { without, type TestResults } from '../../gates/test-report.ts';
import type { Verdict } from '../../gates/verdict.ts';
import type { Change } from '../../git/objects.ts';
import { knownResults, redWasWhole } from './known-results.ts';
import { movedResults } from './moved-results.ts';

// `quick_test` decides a task's gate when its answer is plain. Whatever it leaves in doubt goes to `test`.

/** A repair and a merge from the base are about the whole project, not about the files that they touch. */
export function quickTestOfTask(state: CampaignState, changes: readonly Change[]): QuickTest | null {
  const { tasks, cursor } = state.autodev;
  const isRepair = tasks.some(({ id, origin }) => id === cursor?.task && origin === 'repair');
  return isRepair || state.incoming ? null : quickTestFor(state, changes);
}

/** With no report of its own, a failed run cannot be told from the failures that the baseline excuses. */
export function mayBeExcused(results: TestResults | null | undefined, reference: TestResults | null): boolean {
  return !results && !!reference?.failed.length;
}

/** The green gate's commands. */
export async function runForTask(state: CampaignState, bench: Bench, request: SuiteRequest): Promise<Verdict> {
  const before = knownResults(state, bench);
  const changes = await bench.diff(state.head.tree, state.tree);
  const { red } = state.autodev.cursor ?? {};
  // Tests that only `test` saw fail must be seen by it to pass.
  const quick = red && redWasWhole(state) ? null : quickTestOfTask(state, changes);
  if (!quick) return runWithFlakeRetry(bench, request, before);

  const first = await runWithFlakeRetry(bench, { ...request, quick, mayBeEmpty: async () => false }, before);
  const { run } = first;
  const failedUnnamed =
    first.verdict === 'fail' && run?.command === quick.command && !run.timedOut && !first.facts?.failures;
  const doubt = failedUnnamed
    ? `quick_test ${foundNoTests(run) ? 'found no tests' : 'failed without naming a test'}`
    : first.verdict === 'pass' && (await doubtAboutPass(state, bench, changes, first.results ?? null));
  // Without `commands`, the receipt does not become the reference: it says nothing of the tests that were left out.
  if (!doubt) return { ...first, facts: { ...first.facts, commands: undefined, quick: 'decided' } };

  bench.log?.write(`Running the whole suite, because ${doubt}.\n`);
  const whole = await runWithFlakeRetry(bench, request, before);
  return failedUnnamed && whole.verdict === 'pass'
    ? { ...whole, facts: { ...whole.facts, quick: 'overruled' } }
    : whole;
}

const importLine = /^\s*(import|from|use)\b|\brequire\(/;

async function doubtAboutPass(
  state: CampaignState,
  bench: Bench,
  changes: readonly Change[],
  now: TestResults | null,
): Promise<string | null> {
  const { cursor } = state.autodev;
  if (cursor?.declared.changed_tests) return 'the agent says that it changed the tests';
  const wide = changes.find(({ path, status }) => status === 'D' || isManifest(path));
  if (wide) return `${wide.path} was ${wide.status === 'D' ? 'deleted' : 'changed'}`;
  const known = knownResults(state, bench);
  const atRed = bench.loadResults(cursor?.red?.results);
  const excused = known && { ...known, passed: [] };
  if (movedResults(excused, atRed, now).length > 0) return 'a test that failed at the red gate has not passed';
  if (without(now?.skipped ?? [], known?.skipped ?? []).some((name) => known?.passed.includes(name)))
    return 'a test that passed before was skipped';
  // Only a report of the whole suite tells a test that is gone from one that was not selected.
  const isTest = testFileMatcher(state);
  for (const change of known ? changes.filter(({ path, status }) => isTest(path) && status !== 'A') : []) {
    const { removed } = await bench.lines(change);
    if (removed.some((line) => line.trim() !== '' && !importLine.test(line)))
      return `${change.path} had lines changed or removed`;
  }
  return null;
}

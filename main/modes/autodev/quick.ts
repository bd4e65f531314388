import type { Row } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { listSome } from '#shared/text.ts';
import type { Bench } from '../../gates/bench.ts';
import { isManifest } from '../../gates/commands.ts';
import { cleanCheckout } from '../../gates/project-checks.ts';
import { quickTestFor, type QuickTest } from '../../gates/quick.ts';
import { foundNoTests, runWithFlakeRetry, type SuiteRequest } from '../../gates/suite.ts';
import { testFileMatcher } from '../../gates/test-files.ts';
import { without, type TestResults } from '../../gates/test-report.ts';
import type { Verdict } from '../../gates/verdict.ts';
import type { Change } from '../../git/objects.ts';
import { lostTests, movedResults } from './moved-results.ts';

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

const passed =
  (...gates: string[]) =>
  ({ gate, verdict }: Row<'receipt'>): boolean =>
    verdict === 'pass' && gates.includes(gate);

const redWasWhole = ({ receipts }: CampaignState): boolean =>
  receipts.findLast(passed('red'))?.facts.quick !== 'decided';

/** The red gate's results, with the passing tests that it left out if it ran only some files. */
export async function suiteAtRed(state: CampaignState, bench: Bench): Promise<TestResults | null> {
  const red = state.autodev.cursor?.red;
  const seen = bench.loadResults(red?.results);
  if (!red || !seen || redWasWhole(state)) return seen;
  // The old tests of a file that failed to load did not pass, and no report says which they are.
  const edited = (await bench.diff(state.head.tree, red.tree)).filter(({ status }) => status === 'M');
  if (edited.some(({ path }) => seen.failed.some((name) => name.endsWith(path)))) return seen;
  const others = without(knownResults(state, bench)?.passed ?? [], [...seen.passed, ...seen.failed]);
  return { ...seen, passed: [...seen.passed, ...others] };
}

/** The green gates that `quick_test` has passed since `test` last gave the reference. */
function quickGreens({ receipts }: CampaignState): Row<'receipt'>[] {
  const passes = receipts.filter(passed('baseline', 'green'));
  return passes.slice(passes.findLastIndex(({ facts }) => facts.quick !== 'decided') + 1);
}

/** The last whole run's results, with the tests that `quick_test` has seen pass since. */
export function knownResults(state: CampaignState, bench: Bench): TestResults | null {
  const known = bench.loadResults(state.reference?.results);
  if (!known) return null;
  const since = new Set(quickGreens(state).flatMap((it) => bench.loadResults(it.tests?.results)?.passed ?? []));
  // Node's runner counts any file that it is handed as a passing test, under the file's name.
  const tests = [...since].filter((name) => !/\.([cm]?[jt]sx?|json)$/.test(name));
  return { ...known, passed: [...known.passed, ...without(tests, known.passed)] };
}

/** The clean checkout, which is also where a test is missed that was lost out of `quick_test`'s sight. */
export async function lastRun(state: CampaignState, bench: Bench): Promise<Verdict> {
  const verdict = await cleanCheckout(state, bench);
  const last = quickGreens(state).at(-1);
  if (verdict.verdict !== 'pass' || !last) return verdict;
  const declared = state.autodev.replies.some(({ seq, reply }) => seq > last.seq && reply.changed_tests);
  const lost = declared ? [] : lostTests(knownResults(state, bench), verdict.results ?? null);
  if (lost.length === 0) return verdict;
  const reason = `The commands pass, but tests that passed before no longer run: ${listSome(lost, 10)}. They must come back, or be declared with "changed_tests".`;
  return { ...verdict, verdict: 'fail', reason };
}

import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import type { SuiteResults } from '#main/runtime/gates/suite-results.ts';
import { without } from '#main/runtime/gates/test-report.ts';
import type { Row } from '#shared/ledger/rows.ts';
import type { LaneState } from '#shared/ledger/state.ts';

// What is known of the whole suite, when some gates have run only a part of it.

const passed =
  (...gates: string[]) =>
  ({ gate, verdict }: Row<'receipt'>): boolean =>
    verdict === 'pass' && gates.includes(gate);

export const redWasWhole = ({ receipts, lane: { cursor } }: LaneState): boolean =>
  receipts.findLast((it) => passed('red')(it) && cursor?.slice.includes(it.subject))?.facts.quick !== 'decided';

/** The green gates that `quick_test` has passed since `test` last gave the reference. */
export function quickGreens({ receipts, commits, head, work, lane }: LaneState): Row<'receipt'>[] {
  // Work that is parked, or in another lane, or that was committed after this lane's began, has tests that are not here.
  const held = new Set(
    commits.slice(0, commits.findIndex((it) => it.commit === head.commit) + 1).map((it) => it.commit),
  );
  const committed = new Set(work.tasks.flatMap(({ id, commit }) => (commit && held.has(commit) ? id : [])));
  const all = receipts.filter(passed('baseline', 'green'));
  const latest = new Map(all.map(({ subject, seq }) => [subject, seq]));
  const passes = all.filter(({ gate, subject, seq }) =>
    lane.cursor?.slice.includes(subject)
      ? seq > (lane.rebased?.seq ?? 0)
      : gate === 'baseline' || (committed.has(subject) && latest.get(subject) === seq),
  );
  return passes.slice(passes.findLastIndex(({ facts }) => facts.quick !== 'decided') + 1);
}

/** The last whole run's results, with the tests that `quick_test` has seen pass since. */
export function knownResults(state: LaneState, runner: CommandRunner): SuiteResults | null {
  const known = runner.loadResults(state.reference?.results);
  if (!known) return null;
  const since = new Set(quickGreens(state).flatMap((it) => runner.loadResults(it.tests?.results)?.passed ?? []));
  // Node's runner counts any file that it is handed as a passing test, under the file's name.
  const tests = [...since].filter((name) => !/\.([cm]?[jt]sx?|json)$/.test(name));
  return { ...known, passed: [...known.passed, ...without(tests, known.passed)] };
}

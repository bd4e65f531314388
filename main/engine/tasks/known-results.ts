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

export const redWasWhole = ({ receipts }: LaneState): boolean =>
  receipts.findLast(passed('red'))?.facts.quick !== 'decided';

/** The green gates that `quick_test` has passed since `test` last gave the reference. */
export function quickGreens({ receipts }: LaneState): Row<'receipt'>[] {
  const passes = receipts.filter(passed('baseline', 'green'));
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

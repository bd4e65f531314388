import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { cleanCheckout } from '#main/runtime/gates/project-checks.ts';
import type { Verdict } from '#main/runtime/gates/verdict.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { listSome } from '#shared/text.ts';
import { knownResults, quickGreens } from './known-results.ts';
import { lostTests } from './moved-results.ts';

/** The clean checkout, which is also where a test is missed that was lost out of `quick_test`'s sight. */
export async function lastRun(state: LaneState, runner: CommandRunner): Promise<Verdict> {
  const verdict = await cleanCheckout(state, runner);
  const last = quickGreens(state).at(-1);
  if (verdict.verdict !== 'pass' || !last) return verdict;
  const declared = state.work.replies.some(({ seq, reply }) => seq > last.seq && reply.changed_tests);
  const lost = declared ? [] : lostTests(knownResults(state, runner), verdict.results ?? null);
  if (lost.length === 0) return verdict;
  const reason = `The commands pass, but tests that passed before no longer run: ${listSome(lost, 10)}. They must come back, or be declared with "changed_tests".`;
  return { ...verdict, verdict: 'fail', reason };
}

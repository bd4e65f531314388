import type { CampaignState } from '#shared/ledger/state.ts';
import { listSome } from '#shared/text.ts';
import type { Bench } from '../../gates/bench.ts';
import { cleanCheckout } from '../../gates/project-checks.ts';
import type { Verdict } from '../../gates/verdict.ts';
import { knownResults, quickGreens } from './known-results.ts';
import { lostTests } from './moved-results.ts';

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

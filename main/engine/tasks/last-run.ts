import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { cleanCheckout } from '#main/runtime/gates/project-checks.ts';
import type { Verdict } from '#main/runtime/gates/verdict.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { listSome } from '#shared/text.ts';
import { lostTests } from '../proof/old-behaviour.ts';
import { checkWholeBranch } from '../proof/whole-branch.ts';
import { knownResults, quickGreens } from './known-results.ts';
import { submissionOf } from './submission.ts';

/** The clean checkout, and then the first version of every test on the final source. */
export async function lastRun(state: LaneState, runner: CommandRunner): Promise<Verdict> {
  const verdict = await missLostTests(state, runner, await cleanCheckout(state, runner));
  if (verdict.verdict !== 'pass' || !verdict.facts?.commands?.test) return verdict;
  const submission = { ...(await submissionOf(state, runner)), reference: verdict.results ?? null };
  // The base is free to change its own tests, so what came before a merge from it is not compared.
  const merge = state.work.tasks.findLast(({ origin }) => origin === 'conflict')?.commit;
  const since = state.commits.findIndex(({ commit }) => commit === merge);
  const trees = [state.start, ...state.commits].slice(since + 1).map(({ tree }) => tree);
  const known = state.work.tasks.flatMap(({ evidence }) => evidence?.doubts ?? []);
  return { ...verdict, facts: { ...verdict.facts, doubts: await checkWholeBranch(runner, submission, trees, known) } };
}

/** A test can be lost where `quick_test` does not look, and is then missed only here. */
async function missLostTests(state: LaneState, runner: CommandRunner, verdict: Verdict): Promise<Verdict> {
  const last = quickGreens(state).at(-1);
  if (verdict.verdict !== 'pass' || !last) return verdict;
  const declared = state.work.replies.some(({ seq, reply }) => seq > last.seq && reply.changed_tests);
  const lost = declared ? [] : lostTests(knownResults(state, runner), verdict.results ?? null);
  if (lost.length === 0) return verdict;
  const reason = `The commands pass, but tests that passed before no longer run: ${listSome(lost, 10)}. They must come back, or be declared with "changed_tests".`;
  return { ...verdict, verdict: 'fail', reason };
}

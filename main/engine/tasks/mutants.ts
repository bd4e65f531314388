import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { setupFailed, type Verdict } from '#main/runtime/gates/verdict.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import type { TriedMutant } from '#shared/proof/evidence.ts';
import { plural } from '#shared/text.ts';
import { tryMutants } from '../proof/mutate.ts';
import { receiptOfTask, submissionOf } from './submission.ts';

/** Mutants can only confirm a proof, so they are not tried where something already stands in its way. */
export function needsMutants(state: LaneState): boolean {
  if (state.lane.cursor?.mutantsFrom !== undefined) return false;
  return state.settings.proof.mutants > 0 && receiptOfTask(state, 'green')?.facts.trees?.obstacle === null;
}

/** Passes when a mutant is caught. Whatever its verdict, the task goes on. */
export async function mutants(state: LaneState, runner: CommandRunner): Promise<Verdict> {
  const { tests, facts } = receiptOfTask(state, 'green') ?? {};
  const submission = await submissionOf(state, runner);
  const { after: tree, commands, timeoutMs } = submission;
  const failedSetup = await runner.setUp(tree, commands.setup, timeoutMs);
  if (failedSetup) return setupFailed(tree, failedSetup);
  const passing = { results: runner.loadResults(tests?.results), quick: facts?.quick === 'decided' };
  const mutation = await tryMutants(runner, submission, passing, facts?.trees?.failedBefore ?? []);
  const count = (wanted: TriedMutant['fate']): number => mutation.mutants.filter(({ fate }) => fate === wanted).length;
  const [caught, survived] = [count('caught'), count('survived')];
  const tally =
    mutation.mutants.length > 0 &&
    `The tests caught ${caught} of ${plural(mutation.mutants.length, 'mutant')}, and ${survived} survived.`;
  const reason = [tally, mutation.note].filter(Boolean).join(' ');
  return { verdict: caught > 0 ? 'pass' : survived > 0 ? 'fail' : 'none', reason, tree, facts: { mutation } };
}

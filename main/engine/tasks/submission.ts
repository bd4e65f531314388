import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { commandsFor } from '#main/runtime/gates/commands.ts';
import { commandLimitMs } from '#main/runtime/gates/verdict.ts';
import type { Row } from '#shared/ledger/rows.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { projectGates } from '#shared/policy/review.ts';
import type { Cursor } from '#shared/tasks/rows.ts';
import type { Submission } from '../proof/submission.ts';
import { knownResults } from './known-results.ts';

/** The work in a lane, as a change to the branch's tip. */
export async function submissionOf(state: LaneState, runner: CommandRunner): Promise<Submission> {
  const { head, lane, settings } = state;
  return {
    before: head.tree,
    after: lane.tree,
    commands: await commandsFor(state, runner, lane.tree),
    gateCommands: projectGates(state).map(({ command }) => command),
    settings,
    reference: knownResults(state, runner),
    timeoutMs: commandLimitMs(state),
  };
}

/** The latest receipt of a gate in the task in hand. */
export function receiptOfTask({ receipts, lane: { cursor } }: LaneState, gate: string): Row<'receipt'> | undefined {
  return receipts.findLast((it) => it.gate === gate && cursor?.slice.includes(it.subject));
}

/** The mutants that were tried on the work as it last passed. */
export function mutantsOfTask(state: LaneState, { mutantsFrom }: Cursor): Row<'receipt'> | undefined {
  const mutants = receiptOfTask(state, 'mutants');
  const current = mutants && (mutants.seq > (receiptOfTask(state, 'green')?.seq ?? 0) || mutants.seq === mutantsFrom);
  return current ? mutants : undefined;
}

import type { Row } from '#shared/ledger/rows.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { fenced, lastLines } from '#shared/text.ts';
import { giveUp, record, type Action } from '../director/mode.ts';
import { addedTasks } from './added-tasks.ts';

/** The first failure gives up. If a person resumes and it fails again, the agent gets it as a task. */
export function afterFailedIntegration(state: LaneState, receipt: Row<'receipt'>): Action {
  // A repair that only declares a removed test leaves the tree as it was, and yet may change the verdict.
  if (state.work.replies.some(({ seq, reply }) => seq > receipt.seq && reply.changed_tests))
    return { kind: 'gate', gate: receipt.gate, subject: receipt.subject };
  if (!state.work.mayRepair) return giveUp('integration', receipt.reason);
  const title = `Make the branch pass the ${receipt.gate} gate`;
  const text = `${title}. It runs without the files that git ignores. ${receipt.reason}\n\n${fenced(lastLines(receipt.tail, 50))}`;
  return record(addedTasks(state, 'repair', [{ title, text }]));
}

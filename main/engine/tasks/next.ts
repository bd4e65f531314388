import { hasLanes, type ActionResult } from '#shared/ledger/lane.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import type { Cursor } from '#shared/tasks/rows.ts';
import { record, type Action } from '../director/mode.ts';
import { isOptional } from './after-gates.ts';
import { reviewTurn, taskTurn } from './brief.ts';
import { commitSlice } from './commit.ts';
import { joinBranch } from './join.ts';
import { needsMutants } from './mutants.ts';
import { recordOrder } from './order.ts';
import { whenStuck } from './stuck.ts';
import { takeTask } from './take.ts';
import { conclude, failsStep } from './transitions.ts';

/** The lane's next step on the open tasks, or null when there are none. */
export function workOnTasks(state: LaneState): Action | null {
  const { cursor, result } = state.lane;
  const ordered = recordOrder(state);
  if (ordered) return ordered;
  if (cursor && result) return nextGate(state, cursor, result) ?? record(...conclude(state, cursor, result));
  return cursor ? advance(state, cursor) : takeTask(state);
}

function advance(state: LaneState, cursor: Cursor): Action {
  switch (cursor.next) {
    case 'turn':
      if (cursor.step === 'review') return reviewTurn(state, cursor);
      return (isOptional(cursor) ? null : whenStuck(state, cursor)) ?? taskTurn(state, cursor);
    case 'gate':
      return { kind: 'gate', gate: gatesOfStep(state, cursor)[0] ?? cursor.step, subject: cursor.task };
    case 'commit':
      return (hasLanes(state) ? joinBranch(state, cursor) : null) ?? commitSlice(state, cursor);
    case 'park':
      return { kind: 'park' };
    case 'rebase': {
      const { parked } = state.work.tasks.find(({ id }) => id === cursor.slice[0]) ?? {};
      return { kind: 'rebase', parked: state.lane.rebased ? undefined : parked?.commit };
    }
  }
}

function gatesOfStep({ start: { pack } }: LaneState, { step }: Cursor): string[] {
  return step === 'red' ? pack.task_gates.slice(0, 1) : pack.task_gates.slice(1);
}

/** After a gate that did not fail the step, the one that the pack lists next. The receipts alone say how far it has got. */
function nextGate(state: LaneState, cursor: Cursor, result: ActionResult): Action | null {
  if (result.type !== 'receipt' || failsStep(state, result)) return null;
  const gates = gatesOfStep(state, cursor);
  const following = gates
    .slice(gates.indexOf(result.gate) + 1)
    .find((gate) => gate !== 'mutants' || needsMutants(state));
  if (!following) return null;
  // A person may have edited the files since, and every gate has to judge the same tree.
  const [first = following] = gates;
  return { kind: 'gate', gate: result.tree === state.lane.tree ? following : first, subject: cursor.task };
}

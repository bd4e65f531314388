import type { ActionResult } from '#shared/ledger/lane.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import type { Cursor } from '#shared/tasks/rows.ts';
import { giveUp, record, type Action } from '../director/mode.ts';
import { reviewTurn, taskTurn } from './brief.ts';
import { commitSlice } from './commit.ts';
import { needsMutants } from './mutants.ts';
import { conclude, failsStep } from './transitions.ts';

/** The next step on the open tasks, or null when there are none. */
export function workOnTasks(state: LaneState): Action | null {
  const { tasks, blockedInARow } = state.work;
  const { cursor, result } = state.lane;
  if (cursor && result) return nextGate(state, cursor, result) ?? record(...conclude(state, cursor, result));
  if (cursor) return advance(state, cursor);
  if (blockedInARow >= limits.blockedInARow)
    return giveUp('blocked', `${blockedInARow} tasks in a row were parked with a question.`);
  const task = tasks.find(({ proof }) => proof === null);
  return task ? record({ type: 'stepped', cursor: freshCursor(task.id, state) }) : null;
}

function freshCursor(task: string, { head, lane: { incoming } }: LaneState): Cursor {
  // Resolving a conflict adds no behaviour, so it has no red step.
  const step = incoming ? 'green' : 'red';
  const { tree } = incoming ?? head;
  return {
    slice: [task],
    task,
    step,
    turns: 0,
    next: 'turn',
    tree,
    red: null,
    declared: {},
    feedback: null,
    proof: null,
  };
}

function advance(state: LaneState, cursor: Cursor): Action {
  switch (cursor.next) {
    case 'turn':
      return cursor.step === 'review' ? reviewTurn(state, cursor) : taskTurn(state, cursor);
    case 'gate':
      return { kind: 'gate', gate: gatesOfStep(state, cursor)[0] ?? cursor.step, subject: cursor.task };
    case 'commit':
      return commitSlice(state, cursor);
    case 'park':
      return { kind: 'park' };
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

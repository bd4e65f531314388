import type { LaneState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import type { Cursor } from '#shared/tasks/rows.ts';
import { nextTask, standings } from '#shared/tasks/standing.ts';
import type { TaskState } from '#shared/tasks/state.ts';
import { listSome } from '#shared/text.ts';
import { mayTakeWork, otherLanes } from '../director/lane-rules.ts';
import { giveUp, record, wait, type Action } from '../director/mode.ts';
import { freshCursor } from './cursor.ts';
import { isOrderDue, orderTurn } from './order.ts';
import { giveUpOnParked } from './stuck.ts';

/** What a lane with no task in hand does next, or null when no task is open. */
export function takeTask(state: LaneState): Action | null {
  const { tasks, blockedInARow } = state.work;
  const { lane, lanes, settings } = state;
  if (blockedInARow >= limits.blockedInARow)
    return giveUp('blocked', `${blockedInARow} tasks in a row were parked with a question.`);
  const stuck = tasks.filter((task) => task.stuck);
  if (stuck.length >= limits.stuckTasks) return giveUpOnParked(state);
  // Edits that belong to no task, and that the branch has left behind.
  if (lane.base) return { kind: 'park' };
  if (tasks.every(({ proof }) => proof !== null)) return null;
  if (!mayTakeWork(state)) return wait;
  if ((settings.lanes ?? 1) > 1 && !lanes[0].cursor && isOrderDue(state))
    return lane.id === 0 ? orderTurn(state) : wait;

  const task = nextTask(state.campaign);
  // A review's tasks are the first lane's, which is where a merge of the base is drafted.
  if (task && (lane.id === 0 || task.origin === 'plan'))
    return record({ type: 'stepped', cursor: cursorFor(task, state) });
  if (lane.id > 0 || otherLanes(state).some(({ cursor }) => cursor)) return wait;
  return stuck.length > 0 ? giveUpOnParked(state) : giveUpOnQuestions(state);
}

function cursorFor({ id, parked }: TaskState, state: LaneState): Cursor {
  if (!parked) return freshCursor(id, state);
  const free = standings(state.campaign).flatMap(({ task, is }) => (is === 'in_hand' ? [] : task.id));
  const cursor = parked.cursor.slice.every((it) => free.includes(it)) ? parked.cursor : freshCursor(id, state);
  return { ...cursor, next: 'rebase', leaving: undefined, escalation: undefined, halted: undefined };
}

function giveUpOnQuestions(state: LaneState): Action {
  const held = standings(state.campaign);
  const causes = [...new Set(held.flatMap(({ heldBy }) => heldBy ?? []))];
  return giveUp(
    'blocked',
    `What is left (${listSome(held.map(({ task }) => task.id))}) needs a task that was parked with a question (${listSome(causes)}).`,
  );
}

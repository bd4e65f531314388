import type { CampaignState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import type { Cursor } from '#shared/tasks/rows.ts';
import { giveUp, record, type Action } from '../director/mode.ts';
import { taskTurn } from './brief.ts';
import { commitSlice } from './commit.ts';
import { conclude } from './transitions.ts';

/** The next step on the open tasks, or null when there are none. */
export function workOnTasks(state: CampaignState): Action | null {
  const { cursor, tasks, blockedInARow } = state.work;
  if (cursor) return state.outcome ? record(...conclude(state, cursor, state.outcome)) : advance(state, cursor);
  if (blockedInARow >= limits.blockedInARow)
    return giveUp('blocked', `${blockedInARow} tasks in a row were parked with a question.`);
  const task = tasks.find(({ proof }) => proof === null);
  return task ? record({ type: 'stepped', cursor: freshCursor(task.id, state) }) : null;
}

function freshCursor(task: string, { head, incoming }: CampaignState): Cursor {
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

function advance(state: CampaignState, cursor: Cursor): Action {
  switch (cursor.next) {
    case 'turn':
      return taskTurn(state, cursor);
    case 'gate':
      return { kind: 'gate', gate: cursor.step, subject: cursor.task };
    case 'commit':
      return commitSlice(state, cursor);
    case 'park':
      return { kind: 'park' };
  }
}

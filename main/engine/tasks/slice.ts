import type { LaneState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import type { Cursor } from '#shared/tasks/rows.ts';
import { standings } from '#shared/tasks/standing.ts';
import { otherLanes } from '../director/lane-rules.ts';

/**
 * The tasks from the one in hand to `through`. If another lane has one of them, or one that they need, the task has to
 * wait until it is `alone`. `choices` are those that it could have named.
 */
export function claimSlice(
  state: LaneState,
  cursor: Cursor,
  through: string,
): { slice: string[] } | { alone: true } | { choices: string[] } {
  const open = standings(state.campaign).filter(({ is }) => is !== 'stuck' && is !== 'held');
  const first = open.findIndex(({ task }) => task.id === cursor.slice[0]);
  const reach = open.slice(first, first + limits.sliceTasks);
  const ids = reach.map(({ task }) => task.id);
  const end = ids.indexOf(through);
  if (end <= ids.indexOf(cursor.task)) return { choices: ids.slice(ids.indexOf(cursor.task) + 1) };
  const slice = ids.slice(0, end + 1);
  const elsewhere = otherLanes(state).flatMap((lane) => lane.cursor?.slice ?? []);
  const isFree = reach
    .slice(0, end + 1)
    .every(({ task, needs }) => !elsewhere.includes(task.id) && needs.every((id) => slice.includes(id)));
  return isFree || elsewhere.length === 0 ? { slice } : { alone: true };
}

import type { Entry, Row } from '#shared/ledger/rows.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { failcountSignal, freshFailcount } from '#shared/policy/failcount.ts';
import type { Cursor, Stuck } from '#shared/tasks/rows.ts';
import { standings } from '#shared/tasks/standing.ts';
import { listSome, plural } from '#shared/text.ts';
import { budgetProblem } from '../director/budget.ts';
import { giveUp, record, type Action } from '../director/mode.ts';
import type { Ending } from '../reports/progress.ts';
import { freshCursor } from './cursor.ts';
import { isOrderDue, orderTurn } from './order.ts';

function thresholdReached({ settings, lane: { failcount, workedMs } }: LaneState): Stuck | undefined {
  const signal = failcountSignal(failcount, settings.failcount, workedMs);
  if (!signal) return undefined;
  const reason = {
    red_phase: `The red step failed ${plural(failcount.red, 'time')}.`,
    green_phase: `The green step failed ${plural(failcount.green, 'time')} without getting closer.`,
    no_progress: `The agent worked for ${plural(settings.failcount.no_progress_minutes, 'minute')} without passing a gate.`,
  }[signal];
  return { signal, reason };
}

/** The ending for a lane whose failcount has reached a threshold. */
export function stuck(state: LaneState): Ending | undefined {
  const reached = thresholdReached(state);
  return reached && { status: 'gave_up', ...reached };
}

/** In place of a turn on a task that is stuck: another agent's try, the other tasks, or the end. Null if it is not stuck. */
export function whenStuck(state: LaneState, cursor: Cursor): Action | null {
  const why = cursor.halted ?? thresholdReached(state);
  if (!why) return null;
  const end = giveUp(why.signal, why.reason);
  const park = record({ type: 'stepped', cursor: { ...cursor, next: 'park', leaving: why } });
  if (budgetProblem(state)) return end;
  const next = escalate(state, cursor, why);
  // Parking would drop a merge of the base, so the next try begins from the files as they are.
  if (state.lane.incoming) return next ? record(next) : end;
  if (next) return park;
  const earlier = state.work.tasks.filter((task) => task.stuck).length;
  if (earlier + 1 < limits.stuckTasks && isOrderDue(state)) return orderTurn(state);
  const othersGoOn = standings(state.campaign, cursor.slice).some(({ is }) => is !== 'stuck' && is !== 'held');
  return othersGoOn || earlier > 0 || state.lanes.length > 1 ? park : end;
}

/** After a turn that the task needs, and that its agent could not take. An entry of `escalate` that never ran adds no reason of its own. */
export function halt(cursor: Cursor, skipped: Row<'turn_skipped'>): Cursor {
  const earlier = skipped.signal === 'no_progress' ? undefined : cursor.escalation;
  return { ...cursor, halted: { signal: earlier?.signal ?? 'no_progress', reason: (earlier ?? skipped).reason } };
}

function escalate(state: LaneState, cursor: Cursor, why: Stuck): Entry<'escalated'> | null {
  const entry = (cursor.escalation?.entry ?? 0) + 1;
  const agent = state.settings.escalate?.[entry - 1];
  if (!agent) return null;
  return {
    type: 'escalated',
    agent,
    reason: why.reason,
    cursor: { ...freshCursor(cursor.slice[0] ?? cursor.task, state), escalation: { ...why, entry } },
    failcount: freshFailcount(state.lane.workedMs),
  };
}

/** Once the work of a task that is `leaving` has been parked. */
export function afterParking(state: LaneState, cursor: Cursor, leaving: Stuck | 'alone'): Entry {
  const { task } = cursor;
  if (leaving === 'alone') return { type: 'task_parked', task, stuck: null };
  return escalate(state, cursor, leaving) ?? { type: 'task_parked', task, stuck: leaving };
}

/** The campaign gives up as it would have for the first of its stuck tasks. */
export function giveUpOnParked({ work }: LaneState): Action {
  const [first, ...others] = work.tasks.flatMap(({ id, stuck: it }) => (it ? { id, ...it } : []));
  if (!first) throw new Error('No task is stuck.');
  const more = others.length > 0 ? ` Stuck as well: task ${listSome(others.map(({ id }) => id))}.` : '';
  return {
    kind: 'finish',
    ending: { status: 'gave_up', signal: first.signal, reason: `${first.reason}${more}`, task: first.id },
  };
}

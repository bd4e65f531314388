import { basename } from 'node:path';
import type { LaneState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { doubtsOf } from '#shared/proof/opinion.ts';
import type { Cursor } from '#shared/tasks/rows.ts';
import { fenced, keepStart, oneLine } from '#shared/text.ts';
import { otherLanes } from '../director/lane-rules.ts';
import type { TurnAction } from '../director/mode.ts';
import { projectView } from '../director/project-view.ts';
import { reviewView } from '../proof/opinion.ts';
import { isOptional, judgeTask, survivors } from './after-gates.ts';

const recentTasks = 15;
const recentFailures = 5;
const noteCharsInPrompt = 500;

export function taskTurn(state: LaneState, cursor: Cursor): TurnAction {
  const { track, tasks, failures } = state.work;
  const index = tasks.findIndex(({ id }) => id === cursor.task);
  const planFile = basename(track?.path ?? 'plan.md');
  const spec = track?.spec ?? '';
  const last = failures.findLast(({ task }) => task === cursor.task);
  const retry = last?.step === cursor.step && last.reason === cursor.feedback?.reason;
  const finished = tasks.filter(({ proof }) => proof !== null && proof !== 'manual');
  const judged = judgeTask(state, cursor);
  const elsewhere = otherLanes(state).flatMap((lane) => lane.cursor?.slice ?? []);
  const upcoming = tasks
    .slice(index + 1)
    .filter(({ proof, stuck }) => proof === null && !stuck)
    .slice(0, limits.sliceTasks - 1);
  return {
    kind: 'turn',
    step: cursor.step,
    task: cursor.task,
    attempt: cursor.step === 'strengthen' ? 1 : cursor.turns + 1,
    optional: isOptional(cursor),
    conversation: `task ${cursor.task}${cursor.escalation ? `, try ${cursor.escalation.entry + 1}` : ''}`,
    escalation: cursor.escalation?.entry,
    brief: 'task-brief',
    instruction: isOptional(cursor) && cursor.step === 'green' ? 'opinion' : cursor.step,
    documents: { [planFile]: track?.plan ?? '', ...(spec && { 'specification.md': spec }) },
    protect: track?.inRepository && !state.lane.incoming?.conflicts.includes(track.path) ? [track.path] : [],
    view: {
      ...projectView(state),
      track: state.start.name,
      planFile,
      quickTest: state.settings.quick_test,
      spec: keepStart(spec, limits.specCharsInPrompt),
      task: tasks[index],
      finished: finished.slice(-recentTasks).map(({ id, title, proof, note, closing }) => ({
        id,
        title,
        proof,
        question: proof === 'blocked' && note,
        closing: closing && keepStart(oneLine(closing), noteCharsInPrompt),
      })),
      upcoming,
      beside: tasks.filter(({ id }) => elsewhere.includes(id)),
      parked: tasks.filter(({ stuck }) => stuck),
      earlier: cursor.escalation && earlierTries(state, cursor),
      sliceEnd: cursor.task === cursor.slice.at(-1) ? null : cursor.slice.at(-1),
      hasRed: cursor.red !== null,
      survivors: survivors(judged),
      objections: doubtsOf(judged?.evidence.opinion),
      retry,
      reason: cursor.feedback?.reason,
      output: cursor.feedback?.output.trim() && fenced(cursor.feedback.output.trim()),
    },
  };
}

/** What an entry of `escalate` is told of the tries before its own. */
function earlierTries({ work: { failures } }: LaneState, { slice, escalation }: Cursor): Record<string, unknown> {
  const own = failures.filter(({ task, cursor }) => {
    const ofSlice = slice.includes(task) || cursor?.slice[0] === slice[0];
    return ofSlice && cursor?.escalation?.entry !== escalation?.entry;
  });
  const output = own.findLast((it) => it.output.trim())?.output.trim();
  return {
    ending: escalation?.reason,
    reasons: [...new Set(own.map(({ reason }) => oneLine(reason)))].slice(-recentFailures),
    lastOutput: output && fenced(output),
  };
}

/** A fresh conversation that has not seen the work being done, and is not shown what the agent said of it. */
export function reviewTurn(state: LaneState, cursor: Cursor): TurnAction {
  const { track, tasks } = state.work;
  const attempt = cursor.asked?.includes('opinion') ? 2 : 1;
  const later = tasks.filter(({ id, proof }) => proof === null && !cursor.slice.includes(id));
  return {
    kind: 'turn',
    step: 'review',
    task: cursor.task,
    attempt,
    conversation: `review ${cursor.task} ${attempt}`,
    brief: 'review-brief',
    instruction: 'review',
    optional: true,
    forReviewer: true,
    protect: 'everything',
    diff: { from: state.head.tree, to: state.lane.tree },
    documents: track?.spec ? { 'specification.md': track.spec } : {},
    view: {
      ...reviewView(
        tasks.filter(({ id }) => cursor.slice.includes(id)).map(({ text }) => text),
        judgeTask(state, cursor)?.evidence,
      ),
      spec: keepStart(track?.spec ?? '', limits.specCharsInPrompt),
      track: state.start.name,
      upcoming: later.slice(0, limits.sliceTasks),
    },
  };
}

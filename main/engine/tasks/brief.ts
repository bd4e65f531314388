import { basename } from 'node:path';
import type { Cursor } from '#shared/tasks/rows.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { fenced, keepStart } from '#shared/text.ts';
import type { TurnAction } from '../director/mode.ts';
import { projectView } from '../director/project-view.ts';

const recentTasks = 15;

export function taskTurn(state: LaneState, cursor: Cursor): TurnAction {
  const { track, tasks, failures } = state.work;
  const index = tasks.findIndex(({ id }) => id === cursor.task);
  const planFile = basename(track?.path ?? 'plan.md');
  const spec = track?.spec ?? '';
  const last = failures.at(-1);
  const retry = last?.task === cursor.task && last.step === cursor.step && last.reason === cursor.feedback?.reason;
  const finished = tasks.filter(({ proof }) => proof !== null && proof !== 'manual');
  const upcoming = tasks
    .slice(index + 1)
    .filter(({ proof }) => proof === null)
    .slice(0, limits.sliceTasks - 1);
  return {
    kind: 'turn',
    step: cursor.step,
    task: cursor.task,
    attempt: cursor.turns + 1,
    conversation: `task ${cursor.task}`,
    brief: 'task-brief',
    instruction: cursor.step,
    documents: { [planFile]: track?.plan ?? '', ...(spec && { 'specification.md': spec }) },
    protect: track?.inRepository && !state.lane.incoming?.conflicts.includes(track.path) ? [track.path] : [],
    view: {
      ...projectView(state),
      track: state.start.name,
      planFile,
      quickTest: state.settings.quick_test,
      spec: keepStart(spec, limits.specCharsInPrompt),
      task: tasks[index],
      finished: finished
        .slice(-recentTasks)
        .map(({ id, title, proof, note }) => ({ id, title, proof, question: proof === 'blocked' && note })),
      upcoming,
      sliceEnd: cursor.task === cursor.slice.at(-1) ? null : cursor.slice.at(-1),
      hasRed: cursor.red !== null,
      retry,
      reason: cursor.feedback?.reason,
      output: cursor.feedback?.output.trim() && fenced(cursor.feedback.output.trim()),
    },
  };
}

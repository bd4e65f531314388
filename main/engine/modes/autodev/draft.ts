import { withoutBlocks } from '#main/runtime/memory/blocks.ts';
import { fromTop } from '#main/system/git/project-folder.ts';
import { readChecklist } from '#main/system/tracks/checklist.ts';
import { BelayError } from '#shared/errors.ts';
import type { Entry } from '#shared/ledger/rows.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { progressed, redFailed } from '#shared/policy/failcount.ts';
import { openTasks, type Track } from '#shared/schemas/track.ts';
import { record, type Action } from '../../director/mode.ts';
import { projectView } from '../../director/project-view.ts';

/** Has the agent turn a goal into a plan. A person approves it before any task starts. */
export function draftPlan(state: LaneState): Action {
  const { goal, failures } = state.work;
  if (state.lane.result?.type === 'turn_ended') return record(judgeDraft(state, state.lane.result.text));
  return {
    kind: 'turn',
    step: 'plan',
    task: '0',
    attempt: failures.length + 1,
    conversation: 'plan',
    brief: 'plan-brief',
    instruction: 'plan',
    documents: {},
    protect: 'everything',
    view: { ...projectView(state), goal, reason: failures.at(-1)?.reason },
  };
}

function judgeDraft({ start, settings, work, lane: { failcount, workedMs } }: LaneState, message: string): Entry {
  let reason = 'The last message held no checklist of open tasks.';
  try {
    const track = draftedTrack(start.name, work.goal ?? '', planIn(withoutBlocks(message)), settings.folder);
    const count = openTasks(track.tasks).length;
    if (count > 0 && count <= limits.planTasks)
      return { type: 'track_set', track, failcount: { ...progressed(failcount, workedMs), red: 0 } };
  } catch (error) {
    if (!(error instanceof BelayError)) throw error;
    reason = error.message;
  }
  return {
    type: 'step_failed',
    task: '0',
    step: 'plan',
    reason,
    output: '',
    failing: null,
    after_gate: false,
    counted: true,
    cursor: null,
    failcount: redFailed(failcount),
  };
}

/** The Markdown block of a message, or else the message from its first heading or box. */
export function planIn(message: string): string {
  const opening = /^(`{3,})(?:markdown|md)[ \t\r]*\n/m.exec(message);
  const rest = opening ? message.slice(opening.index + opening[0].length) : '';
  const closing = [...rest.matchAll(/^`{3,}/gm)].findLast(
    ({ 0: marks, index }) =>
      marks === opening?.[1] && /^[ \t\r]*$/.test(rest.slice(index + marks.length).split('\n', 1)[0] ?? ''),
  );
  const block = closing && rest.slice(0, closing.index);
  return `${(block ?? message.slice(Math.max(0, message.search(/^(#|[ \t]*[-*] \[)/m)))).trim()}\n`;
}

export function draftedTrack(name: string, goal: string, plan: string, folder?: string): Track {
  return {
    name,
    path: fromTop(folder, `specs/${name}/tasks.md`),
    inRepository: true,
    plan,
    spec: goal,
    tasks: readChecklist(plan),
  };
}

import type { LaneState } from '#shared/ledger/state.ts';
import { tickTasks, type Track } from '#shared/schemas/track.ts';
import type { Cursor } from '#shared/tasks/rows.ts';
import type { TaskState } from '#shared/tasks/state.ts';
import { keepStart } from '#shared/text.ts';
import { proofWords } from '#shared/wording/campaign.ts';
import type { CommitAction } from '../director/mode.ts';

export function commitSlice({ work: { tasks, track }, start }: LaneState, cursor: Cursor): CommitAction {
  const proof = cursor.proof ?? 'claimed';
  const slice = tasks.filter(({ id }) => cursor.slice.includes(id));
  const after = tasks.map((task) => (slice.includes(task) ? { ...task, proof } : task));
  const { no_red, changed_tests } = cursor.declared;
  const paragraphs = [
    keepStart(slice.at(-1)?.title ?? '', 200) || `Task ${cursor.task}`,
    slice.length > 1 && slice.map(({ id, title }) => `- ${id}: ${title}`).join('\n'),
    no_red && `The agent's reason for having no failing test first: ${no_red}`,
    changed_tests && `The agent's reason for changing the tests: ${changed_tests}`,
    `Track: ${start.name}\nTask: ${cursor.slice.join(', ')}\nProof: ${proof} (${proofWords[proof].toLowerCase()})`,
  ];
  const ticks = track?.inRepository && proof !== 'claimed' && slice.some(({ tick }) => tick);
  return {
    kind: 'commit',
    tree: cursor.tree,
    files: ticks ? { [track.path]: tickedPlan(track, after) } : {},
    message: paragraphs.filter(Boolean).join('\n\n'),
  };
}

function tickedTasks(tasks: readonly TaskState[]): TaskState[] {
  return tasks.filter(({ proof }) => proof === 'proven' || proof === 'checked');
}

function tickedPlan(track: Track, tasks: readonly TaskState[]): string {
  const ids = new Set(tickedTasks(tasks).map(({ id }) => id));
  return tickTasks(
    track.plan,
    track.tasks.filter(({ id }) => ids.has(id)),
  );
}

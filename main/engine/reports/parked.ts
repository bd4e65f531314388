import type { LaneState } from '#shared/ledger/state.ts';
import { standings } from '#shared/tasks/standing.ts';
import { escapeMarkdown, listSome } from '#shared/text.ts';

/** The tasks that were parked or left waiting for one, as list items. Empty if there are none. */
export function parkedReport({ campaign }: LaneState): string {
  const all = standings(campaign);
  return campaign.work.tasks
    .flatMap(({ id, title, stuck, proof, note }) => {
      const waiting = all.flatMap(({ task, heldBy }) => (heldBy === id ? task.id : []));
      if (!stuck && waiting.length === 0) return [];
      const why = proof === 'blocked' ? `has a question: ${note}` : `is stuck. ${stuck?.reason}`;
      const rest = waiting.length > 0 ? ` Waiting for it: task ${listSome(waiting, 20)}.` : '';
      return `- ${escapeMarkdown(`Task ${id}, ${title}, ${why}${rest}`)}`;
    })
    .join('\n');
}

/** Where the work is that is not on the branch. */
export function uncommittedReport({ lanes, head, work }: LaneState): string {
  const dirty = lanes.filter(
    ({ tree, base, open }) => tree !== (base?.head ?? head).tree || open?.type === 'turn_started',
  );
  const places = (dirty.length > 0 ? dirty : [lanes[0]]).map(({ workspace }) => escapeMarkdown(workspace)).join(', ');
  return [
    `${dirty.length > 0 ? 'Uncommitted work is kept in' : 'There is no uncommitted work in'} ${places}.`,
    ...work.tasks.flatMap(({ id, parked, stuck }) =>
      stuck && parked?.ref
        ? `The work on task ${escapeMarkdown(id)} is parked at \`${parked.ref}\`, and a resume goes on from it.`
        : [],
    ),
  ].join(' ');
}

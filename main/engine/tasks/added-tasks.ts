import type { Entry } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import type { Task } from '#shared/schemas/track.ts';

/** Tasks that the plan does not hold, numbered after their origin: `review-1`, `review-2`. */
export function addedTasks(
  { work }: CampaignState,
  origin: Entry<'tasks_added'>['origin'],
  drafts: Pick<Task, 'title' | 'text'>[],
): Entry<'tasks_added'> {
  const earlier = work.tasks.filter((task) => task.origin === origin).length;
  const tasks = drafts.map((draft, index) => ({
    ...draft,
    id: `${origin}-${earlier + index + 1}`,
    done: false,
    manual: false,
    section: null,
    tick: null,
  }));
  return { type: 'tasks_added', origin, tasks };
}

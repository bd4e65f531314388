import { isAtWork } from '../ledger/lane.ts';
import type { CampaignState } from '../ledger/state.ts';
import { graphOf } from './graph.ts';
import type { TaskState } from './state.ts';

export interface Standing {
  task: TaskState;
  /** `waiting` will be ready when the tasks under way are finished. `held` needs one that is stuck or has a question. */
  is: 'ready' | 'in_hand' | 'waiting' | 'stuck' | 'held';
  /** The unfinished tasks that it needs directly. */
  needs: string[];
  /** For one that is `held`: the parked task that it comes down to. */
  heldBy?: string;
}

/** How each open task stands, in the order in which they are taken. The tasks in `supposeStuck` count as stuck. */
export function standings({ work, lanes }: CampaignState, supposeStuck: readonly string[] = []): Standing[] {
  const inHand = new Set(lanes.flatMap(({ cursor }) => cursor?.slice ?? []));
  const questioned = heldByQuestions(work);
  const open = graphOf(work.tasks, work.order, (task) => task.proof !== null || questioned.has(task.id));
  const heldBy = new Map<string, string>();
  const found = open.map(({ task, needs }): Standing => {
    if (task.stuck || supposeStuck.includes(task.id)) {
      heldBy.set(task.id, task.id);
      return { task, needs, is: 'stuck' };
    }
    if (inHand.has(task.id)) return { task, needs, is: 'in_hand' };
    const cause = needs.map((id) => heldBy.get(id)).find(Boolean);
    if (!cause) return { task, needs, is: needs.length > 0 ? 'waiting' : 'ready' };
    heldBy.set(task.id, cause);
    return { task, needs, is: 'held', heldBy: cause };
  });
  return [...found, ...questioned.values()];
}

/** Only a task that is known to need one that has a question waits for it. */
function heldByQuestions({ tasks, order }: CampaignState['work']): Map<string, Standing> {
  const held = new Map<string, Standing>();
  const blocked = new Set(tasks.flatMap(({ id, proof }) => (proof === 'blocked' ? id : [])));
  if (blocked.size === 0) return held;
  for (const { task, needs, assumed } of graphOf(tasks, order, ({ id, proof }) => proof !== null && !blocked.has(id))) {
    const heldBy = needs.map((id) => (blocked.has(id) ? id : held.get(id)?.heldBy)).find(Boolean);
    if (heldBy && !assumed && !task.proof && !task.stuck) held.set(task.id, { task, needs, is: 'held', heldBy });
  }
  return held;
}

/** The task that an idle lane would take now, if any. */
export function nextTask(state: CampaignState): TaskState | undefined {
  const all = standings(state);
  const wantsAllLanes = all.some(({ task, is }) => task.alone && (is === 'ready' || is === 'in_hand'));
  return wantsAllLanes && state.lanes.some(isAtWork) ? undefined : all.find(({ is }) => is === 'ready')?.task;
}

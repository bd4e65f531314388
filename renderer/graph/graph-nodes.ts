import type { CampaignState } from '#shared/ledger/state.ts';
import type { Task } from '#shared/schemas/track.ts';
import { graphOf } from '#shared/tasks/graph.ts';
import { standings } from '#shared/tasks/standing.ts';
import { isTicked } from '#shared/tasks/state.ts';
import type { Tone } from '../ui/marks.tsx';

export interface TaskNode {
  id: string;
  title: string;
  needs: string[];
  /** Nobody has said what it needs. */
  assumed: boolean;
  tone: Tone;
  status: string;
}

/** A plan's open tasks, before any campaign. */
export function nodesOfPlan(tasks: Task[]): TaskNode[] {
  return graphOf(tasks, null, ({ done }) => done).map(({ task: { id, title }, needs, assumed }) => ({
    id,
    title,
    needs,
    assumed,
    tone: 'open',
    status: needs.length > 0 ? '' : 'Ready',
  }));
}

export function nodesOfCampaign(state: CampaignState, isRunning: boolean): TaskNode[] {
  const open = new Map(standings(state).map((it) => [it.task.id, it]));
  return graphOf(state.work.tasks, state.work.order, () => false).map(({ task, needs, assumed }) => {
    const { id, title, proof } = task;
    const node = (tone: Tone, status: string): TaskNode => ({ id, title, needs, assumed, tone, status });
    if (proof) return node(isTicked(task) ? 'good' : 'warning', proof === 'blocked' ? 'Has a question' : proof);
    const { is, heldBy } = open.get(id) ?? {};
    if (is === 'stuck') return node('bad', 'Stuck');
    if (is === 'held') return node('open', `Waits for ${heldBy}`);
    if (is !== 'in_hand') return node('open', is === 'ready' ? 'Ready' : '');
    const lane = state.lanes.find(({ cursor }) => cursor?.slice.includes(id))?.id ?? 0;
    return isRunning
      ? node('working', state.lanes.length > 1 ? `Lane ${lane + 1}` : 'In hand')
      : node('open', 'Left off');
  });
}

import type { Task } from '../schemas/track.ts';

/** By a task's id, the ids of the tasks that it needs. */
export type Needs = Record<string, string[]>;

type Stated = Pick<Task, 'id' | 'needs' | 'after'>;

export interface GraphNode<T> {
  task: T;
  needs: string[];
  /** Nobody has said what it needs, so it follows all that come before it. */
  assumed: boolean;
}

export function isSilent({ needs, after }: Stated): boolean {
  return needs === undefined && after === undefined;
}

/** What the plan says of a task, or else what the agent has. */
function namedNeeds(task: Stated, answer: Needs | null | undefined): string[] | undefined {
  if (!isSilent(task)) return task.needs ?? [];
  return answer && Object.hasOwn(answer, task.id) ? answer[task.id] : undefined;
}

/** The plan's order, with each task moved ahead of those that name it. `cycle` begins and ends with the same id. */
export function sortTasks<T extends Stated>(
  tasks: readonly T[],
  answer?: Needs | null,
): { sorted: T[]; cycle: string[] | null } {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const sorted = new Set<T>();
  const path = new Set<string>();
  let cycle: string[] | null = null;
  const visit = (task: T | undefined): void => {
    if (!task || sorted.has(task)) return;
    if (path.has(task.id)) {
      cycle ??= [...[...path].slice([...path].indexOf(task.id)), task.id];
      return;
    }
    path.add(task.id);
    for (const id of namedNeeds(task, answer) ?? []) visit(byId.get(id));
    path.delete(task.id);
    sorted.add(task);
  };
  tasks.forEach(visit);
  return { sorted: [...sorted], cycle };
}

/**
 * Each task with those that it needs directly, and after them. A task that is `leftOut` is no node, and neither is one
 * for a person, though whatever that needs is passed on.
 */
export function graphOf<T extends Stated & Pick<Task, 'manual'>>(
  tasks: readonly T[],
  answer: Needs | null | undefined,
  leftOut: (task: T) => boolean,
): GraphNode<T>[] {
  const nodes: GraphNode<T>[] = [];
  const standsFor = new Map<string, string[]>();
  // The tasks so far that no other needs. To need these is to need all so far.
  const last = new Set<string>();
  const anchors = new Set(tasks.map(({ after }) => after));
  const lastBefore = new Map<string, string[]>();
  for (const task of sortTasks(tasks, answer).sorted) {
    if (anchors.has(task.id)) lastBefore.set(task.id, [...last]);
    const named = namedNeeds(task, answer);
    const direct = (named ?? []).flatMap((id) => standsFor.get(id) ?? []);
    if (task.manual) standsFor.set(task.id, [...new Set(direct)]);
    if (task.manual || leftOut(task)) continue;
    const earlier = task.after === undefined ? (named ? [] : last) : (lastBefore.get(task.after) ?? last);
    const needs = [...new Set([...earlier, ...direct])];
    for (const id of needs) last.delete(id);
    last.add(task.id);
    standsFor.set(task.id, [task.id]);
    nodes.push({ task, needs, assumed: !named });
  }
  return nodes;
}

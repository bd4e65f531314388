import type { TaskState } from '../tasks/state.ts';

/** The tasks in order, with those that were judged together, and so share their evidence, in one group. */
export function slicesOf<T extends Pick<TaskState, 'commit' | 'evidence'>>(tasks: readonly T[]): [T, ...T[]][] {
  const slices = new Map<unknown, [T, ...T[]]>();
  for (const task of tasks) {
    const key = task.commit ?? task.evidence ?? task;
    const slice = slices.get(key);
    if (slice) slice.push(task);
    else slices.set(key, [task]);
  }
  return [...slices.values()];
}

import { z } from 'zod';

export const taskSchema = z.object({
  id: z.string(),
  title: z.string(),
  done: z.boolean(),
  manual: z.boolean(),
  /** The task as the plan words it, with its sub-items. */
  text: z.string(),
  /** The heading that the task stands under. */
  section: z.string().nullable(),
  /** The tasks that the plan says it needs. With neither this nor `after`, the plan is silent. */
  needs: z.array(z.string()).optional(),
  /** It also needs every task that stands before the one with this id, which may be its own. */
  after: z.string().optional(),
  /** The edit that marks it done in the plan's text. Null for a task that the plan does not hold. */
  tick: z.object({ start: z.number(), end: z.number(), text: z.string() }).nullable(),
});
export type Task = z.infer<typeof taskSchema>;

export const trackSchema = z.object({
  name: z.string(),
  /** Relative to the repository, or absolute for a plan kept outside it. */
  path: z.string(),
  inRepository: z.boolean(),
  plan: z.string(),
  spec: z.string(),
  tasks: z.array(taskSchema),
});
export type Track = z.infer<typeof trackSchema>;

export interface TrackListing {
  name: string;
  path: string;
  tasks: Task[];
  /** Why the plan could not be read. One bad plan does not hide the others. */
  problem?: string;
}

export function openTasks<T extends Task>(tasks: readonly T[]): T[] {
  return tasks.filter((task) => !task.done && !task.manual);
}

/** The plan with these tasks marked done, and every other byte unchanged. */
export function tickTasks(plan: string, tasks: readonly Task[]): string {
  const edits = tasks.flatMap((task) => (task.done ? [] : (task.tick ?? []))).toSorted((a, b) => a.start - b.start);
  const pieces = edits.map((edit, index) => plan.slice(edits[index - 1]?.end ?? 0, edit.start) + edit.text);
  return pieces.join('') + plan.slice(edits.at(-1)?.end ?? 0);
}

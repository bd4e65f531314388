import { readTasks } from '#main/system/tracks/read.ts';
import { tickTasks, type Task } from '#shared/schemas/track.ts';

/** The plan's file, and the tasks that a merge completes. */
export interface PlanTicks {
  path: string;
  tasks: string[];
}

/** Names a task by its title, since positions shift, and by how many before it have that title too. */
export function taskKey(plan: readonly Task[], index: number): string {
  const title = plan[index]?.title;
  return `${plan.slice(0, index).filter((task) => task.title === title).length} ${title}`;
}

/** Ticks the merged tasks in the user's own version of the plan. */
export function retick(version: Buffer, { path, tasks }: PlanTicks): Buffer {
  const text = version.toString();
  if (!Buffer.from(text).equals(version)) return version;
  try {
    const plan = readTasks(text, path);
    const merged = plan.filter(({ done }, index) => !done && tasks.includes(taskKey(plan, index)));
    return Buffer.from(tickTasks(text, merged));
  } catch {
    // A plan that no longer parses is still the user's.
    return version;
  }
}

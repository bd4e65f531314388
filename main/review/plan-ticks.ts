import { tickTasks } from '#shared/track.ts';
import { readTasks } from '../tracks/read.ts';

/** The plan's file, and the titles of the tasks that a merge completes. */
export interface PlanTicks {
  path: string;
  titles: string[];
}

/** Ticks the merged tasks in the user's own version of the plan. They are found by title, since positions shift. */
export function retick(version: Buffer, { path, titles }: PlanTicks): Buffer {
  const text = version.toString();
  if (!Buffer.from(text).equals(version)) return version;
  try {
    const wanted = [...titles];
    const tasks = readTasks(text, path).filter(
      ({ title, done }) => !done && wanted.includes(title) && wanted.splice(wanted.indexOf(title), 1),
    );
    return Buffer.from(tickTasks(text, tasks));
  } catch {
    // A plan that no longer parses is still the user's.
    return version;
  }
}

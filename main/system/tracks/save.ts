import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BelayError } from '#shared/errors.ts';
import { slug } from '#shared/text.ts';
import { openTasks, type Track } from '#shared/schemas/track.ts';
import { readTasks, readTrack } from './read.ts';

/** Writes a new track into the checkout, as `specs/<name>/tasks.md`. It never replaces one. */
export function saveTrack(repo: string, { name, plan }: { name: string; plan: string }, project = ''): Track {
  const folder = join(repo, project, 'specs', slug(name.toLowerCase()));
  const path = join(folder, 'tasks.md');
  if (existsSync(folder)) throw new BelayError('usage', `${folder} exists already. Choose another name.`);
  if (openTasks(readTasks(plan, path)).length === 0)
    throw new BelayError('bad_track', 'The plan has no open task. Write each as a checkbox item: - [ ] Add the thing');
  mkdirSync(folder, { recursive: true });
  writeFileSync(path, plan);
  return readTrack(repo, path);
}

import { realpathSync } from 'node:fs';
import { basename, dirname, extname, join, relative, sep } from 'node:path';
import { BelayError } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import type { Task, Track } from '#shared/schemas/track.ts';
import { isFile, namesIn } from '../files/folders.ts';
import { readUserText, withoutBom } from '../files/user-text.ts';
import { isInside } from '../platform/folders.ts';
import { readChecklist } from './checklist.ts';
import { readStories, storiesPreamble } from './stories.ts';

const isJson = (path: string): boolean => extname(path).toLowerCase() === '.json';

export function readTasks(plan: string, path: string): Task[] {
  const tasks = isJson(path) ? readStories(plan, path) : readChecklist(plan, path);
  requireFewEnough(tasks, path);
  return tasks;
}

export function requireFewEnough(tasks: Task[], path: string): void {
  if (tasks.length > limits.planTasks) {
    throw new BelayError(
      'bad_track',
      `${path} has ${tasks.length} tasks, and the limit is ${limits.planTasks}. Split it into several tracks.`,
    );
  }
}

const conventionalName = /^(plan\.md|tasks\.md|prd\.json)$/i;

export function trackName(path: string): string {
  return conventionalName.test(basename(path)) ? basename(dirname(path)) : basename(path, extname(path));
}

/** Reads a plan and its spec from the user's checkout, committed or not. */
export function readTrack(repo: string, file: string): Track {
  const path = realpathSync(file);
  const plan = readUserText(path, limits.planBytes, 'bad_track');
  const tasks = readTasks(plan, path);
  const inRepository = isInside(repo, path);
  return {
    name: trackName(path),
    path: inRepository ? relative(repo, path).replaceAll(sep, '/') : path,
    inRepository,
    plan,
    spec: [isJson(path) && storiesPreamble(plan), readSpec(path, inRepository ? repo : dirname(path))]
      .filter(Boolean)
      .join('\n\n'),
    tasks,
  };
}

const specNames = [
  'spec.md',
  'proposal.md',
  'requirements.md',
  'bugfix.md',
  'prd.md',
  'design.md',
  'plan.md',
  'data-model.md',
];
// After the others, since only the start of a long specification fits in the prompt.
const backgroundNames = ['research.md', 'quickstart.md'];

/** The documents that each convention keeps beside its plan. A link out of `root` would hand the agent a private file. */
function readSpec(planPath: string, root: string): string {
  const folder = dirname(planPath);
  const siblings = namesIn(folder);
  const names = conventionalName.test(basename(planPath)) ? [...specNames, ...backgroundNames] : ['spec.md'];
  const deltas = namesIn(join(folder, 'specs')).map((name) => join('specs', name, 'spec.md'));
  const files = [
    ...names.flatMap((wanted) => siblings.filter((name) => name.toLowerCase() === wanted)),
    ...(siblings.includes('proposal.md') ? deltas : []),
  ].filter(
    (name) =>
      join(folder, name) !== planPath && isFile(join(folder, name)) && isInside(root, realpathSync(join(folder, name))),
  );
  const textOf = (name: string): string =>
    withoutBom(readUserText(join(folder, name), limits.specBytes, 'bad_track')).trim();
  return files.map((name) => (files.length > 1 ? `<!-- ${name} -->\n${textOf(name)}` : textOf(name))).join('\n\n');
}

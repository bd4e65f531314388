import { writeFileSync as writeAtomically } from 'atomically';
import { join } from 'node:path';
import { z } from 'zod';
import { makePrivateFolder } from '../files/folders.ts';
import { readJson } from '../files/json.ts';
import { belayHome } from './home.ts';

const recentSchema = z.array(z.object({ repo: z.string(), confirmed: z.boolean() }));
export type RecentProject = z.infer<typeof recentSchema>[number];

const recentPath = (): string => join(makePrivateFolder(belayHome()), 'recent-projects.json');

/** The last one opened comes first. */
export function recentProjects(): RecentProject[] {
  return readJson(recentPath(), recentSchema) ?? [];
}

export function rememberProject(repo: string, confirmed = false): RecentProject {
  const all = recentProjects();
  const entry = { repo, confirmed: confirmed || all.some((it) => it.repo === repo && it.confirmed) };
  writeAtomically(recentPath(), JSON.stringify([entry, ...all.filter((it) => it.repo !== repo)]), { fsync: false });
  return entry;
}

export function forgetProject(repo: string): void {
  writeAtomically(recentPath(), JSON.stringify(recentProjects().filter((it) => it.repo !== repo)), { fsync: false });
}

export function moveRecentProject(former: string, repo: string): void {
  const old = recentProjects().find((it) => it.repo === former);
  if (!old) return;
  rememberProject(repo, old.confirmed);
  forgetProject(former);
}

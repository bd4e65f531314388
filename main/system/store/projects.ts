import { writeFileSync as writeAtomically } from 'atomically';
import { join } from 'node:path';
import { z } from 'zod';
import { makePrivateFolder } from '../files/folders.ts';
import { readJson } from '../files/json.ts';
import { belayHome } from './home.ts';

const recentSchema = z.array(z.object({ repo: z.string(), confirmed: z.boolean(), folder: z.string().optional() }));
export type RecentProject = z.infer<typeof recentSchema>[number];

const recentPath = (): string => join(makePrivateFolder(belayHome()), 'recent-projects.json');

/** The last one opened comes first. */
export function recentProjects(): RecentProject[] {
  return readJson(recentPath(), recentSchema) ?? [];
}

/** The folder of the project that the window last opened in this repository. */
export function openedFolder(repo: string): string {
  return recentProjects().find((it) => it.repo === repo)?.folder ?? '';
}

export function rememberProject(repo: string, confirmed = false, folder = openedFolder(repo)): RecentProject {
  const all = recentProjects();
  const entry = {
    repo,
    confirmed: confirmed || all.some((it) => it.repo === repo && it.confirmed && (it.folder ?? '') === folder),
    ...(folder && { folder }),
  };
  writeAtomically(recentPath(), JSON.stringify([entry, ...all.filter((it) => it.repo !== repo)]), { fsync: false });
  return entry;
}

export function forgetProject(repo: string): void {
  writeAtomically(recentPath(), JSON.stringify(recentProjects().filter((it) => it.repo !== repo)), { fsync: false });
}

export function moveRecentProject(former: string, repo: string): void {
  const old = recentProjects().find((it) => it.repo === former);
  if (!old) return;
  rememberProject(repo, old.confirmed, old.folder);
  forgetProject(former);
}

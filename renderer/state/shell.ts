import { mutate } from 'swr';
import { create } from 'zustand';
import type { Theme } from '#shared/api/desktop.ts';
import type { Project } from '#shared/api/projects.ts';
import { messageOf } from '#shared/errors.ts';
import type { Place } from '#shared/places.ts';
import { api } from '../api/client.ts';
import { currentPlace, currentRepo, lastAddress, useRepo, visit, visitPlace, watchForLeaving } from './address.ts';

interface Shell {
  loaded: boolean;
  projects: Project[];
  theme: Theme;
  paletteIsOpen: boolean;
  /** A failure of a command that has no pane of its own to show it in. */
  notice: string | null;
}

export const useShell = create<Shell>(() => ({
  loaded: false,
  projects: [],
  theme: 'system',
  paletteIsOpen: false,
  notice: null,
}));

export function useProject(): Project | undefined {
  const repo = useRepo();
  return useShell(({ projects }) => projects.find((project) => project.repo === repo));
}

export function goTo(place: Place): void {
  visitPlace(place, currentRepo());
}

/** Returns to where the user came from. A project that has just been set up opens on its tracks. */
export function leaveSettings(repo: string): void {
  const before = lastAddress('work', repo);
  if (before) visit(before);
  else visitPlace('autodev', repo);
}

/** Lists the project first. Only an address shows it. */
export function adoptProject(project: Project): void {
  useShell.setState(({ projects }) => ({
    projects: [project, ...projects.filter(({ repo }) => repo !== project.repo)],
  }));
}

/** Adds the project at this path to the list, without going there. */
export async function loadProject(path: string): Promise<Project> {
  let notice: string | null = null;
  const project = await api.projects.open({ path }).catch(async (error: unknown) => {
    // A repository that has been moved, or that git refuses, still has its campaigns and conversations to show.
    const known = (await api.projects.recent({})).find((it) => it.path === path);
    if (!known) throw error;
    if (!known.missing) notice = messageOf(error);
    return known;
  });
  // Another folder of the same repository has other tracks and settings.
  if (useShell.getState().projects.some((it) => it.repo === project.repo && it.path !== project.path))
    void mutate((key) => Array.isArray(key) && key.includes(project.repo), undefined);
  // A repository that has moved takes the place of its old entry.
  useShell.setState({ projects: await api.projects.recent({}) });
  adoptProject(project);
  useShell.setState({ notice });
  return project;
}

export async function openProject(path: string): Promise<void> {
  const stayed = watchForLeaving();
  const { repo, confirmed } = await loadProject(path);
  if (!stayed()) return;
  const place = currentPlace() ?? 'copilot';
  visitPlace(!confirmed ? 'settings' : place === 'settings' || place === 'morning' ? 'copilot' : place, repo);
}

export async function forgetProject(repo: string): Promise<void> {
  await api.projects.forget({ repo });
  const projects = useShell.getState().projects.filter((project) => project.repo !== repo);
  useShell.setState({ projects });
  if (repo === currentRepo()) visitPlace(currentPlace() ?? 'copilot', projects[0]?.repo ?? null);
}

export async function setTheme(theme: Theme): Promise<void> {
  useShell.setState({ theme });
  await api.desktop.setTheme({ theme });
}

export function showFailure(error: unknown): void {
  useShell.setState({ notice: messageOf(error) });
}

export function reportFailure(work: Promise<unknown>): void {
  work.catch(showFailure);
}

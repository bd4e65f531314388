import { mutate } from 'swr';
import { create } from 'zustand';
import type { Theme } from '#shared/api/desktop.ts';
import type { Project } from '#shared/api/projects.ts';
import { messageOf } from '#shared/errors.ts';
import { api } from '../api/client.ts';

type Mode = 'copilot' | 'autoresearch' | 'autodev';
export type Place = Mode | 'morning' | 'knowledge' | 'settings';

interface Shell {
  loaded: boolean;
  place: Place;
  projects: Project[];
  repo: string | null;
  theme: Theme;
  dialog: 'palette' | 'newTrack' | 'newResearch' | null;
  /** A failure of a command that has no pane of its own to show it in. */
  notice: string | null;
}

export const useShell = create<Shell>(() => ({
  loaded: false,
  place: 'copilot',
  projects: [],
  repo: null,
  theme: 'system',
  dialog: null,
  notice: null,
}));

export function useProject(): Project | undefined {
  return useShell(({ projects, repo }) => projects.find((project) => project.repo === repo));
}

export function goTo(place: Place): void {
  useShell.setState({ place });
}

export function adoptProject(project: Project): void {
  useShell.setState(({ projects }) => ({
    repo: project.repo,
    projects: [project, ...projects.filter(({ repo }) => repo !== project.repo)],
  }));
}

export async function openProject(path: string): Promise<void> {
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
  useShell.setState(({ place }) => ({
    notice,
    place: !project.confirmed ? 'settings' : place === 'settings' || place === 'morning' ? 'copilot' : place,
  }));
}

export async function forgetProject(repo: string): Promise<void> {
  await api.projects.forget({ repo });
  const projects = useShell.getState().projects.filter((project) => project.repo !== repo);
  useShell.setState({ projects, repo: projects[0]?.repo ?? null });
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

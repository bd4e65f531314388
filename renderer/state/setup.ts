import useSWR, { mutate, type SWRResponse } from 'swr';
import type { AgentSetup } from '#shared/api/models.ts';
import type { NightSetup } from '#shared/api/night.ts';
import type { LastRehearsal, ProjectSetup } from '#shared/api/projects.ts';
import type { SettingChanges } from '#shared/schemas/project-settings.ts';
import { api } from '../api/client.ts';

export function useAgentSetup(repo: string): SWRResponse<AgentSetup, Error> {
  return useSWR(['agent', repo], () => api.models.current({ repo }));
}

export function useProjectSetup(repo: string | null): SWRResponse<ProjectSetup, Error> {
  return useSWR(repo && ['setup', repo], () => api.projects.setup({ repo: repo ?? '' }));
}

export function useLastRehearsal(repo: string): SWRResponse<LastRehearsal | null, Error> {
  return useSWR(['rehearsal', repo], () => api.projects.lastRehearsal({ repo }));
}

/** They depend on each other: the agent's warning on the limit in dollars, and the rehearsal on both. */
export async function refreshSetup(repo: string): Promise<void> {
  await Promise.all(['setup', 'agent', 'rehearsal'].map((name) => mutate([name, repo])));
}

export async function saveProjectSetup(repo: string, values: SettingChanges): Promise<void> {
  await api.projects.save({ repo, values });
  await refreshSetup(repo);
}

export function useNightSetup(): SWRResponse<NightSetup, Error> {
  return useSWR('night', () => api.night.setup({}));
}

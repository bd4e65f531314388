import useSWR, { mutate, type SWRResponse } from 'swr';
import type { Api } from '#shared/api/contract.ts';
import type { AgentSetup } from '#shared/api/models.ts';
import type { NightSetup } from '#shared/api/night.ts';
import type { ProjectSetup } from '#shared/api/projects.ts';
import { api } from '../api/client.ts';

export function useAgentSetup(repo: string): SWRResponse<AgentSetup, Error> {
  return useSWR(['agent', repo], () => api.models.current({ repo }));
}

export function useProjectSetup(repo: string | null): SWRResponse<ProjectSetup, Error> {
  return useSWR(repo && ['setup', repo], () => api.projects.setup({ repo: repo ?? '' }));
}

export type ProjectValues = Parameters<Api['projects']['save']>[0]['values'];

/** The agent is read again too, since its warning depends on the limit in dollars. */
export async function saveProjectSetup(repo: string, values: ProjectValues): Promise<void> {
  await api.projects.save({ repo, values });
  await Promise.all([mutate(['setup', repo]), mutate(['agent', repo])]);
}

export function useNightSetup(): SWRResponse<NightSetup, Error> {
  return useSWR('night', () => api.night.setup({}));
}

import useSWR, { type SWRResponse } from 'swr';
import type { AgentSetup } from '#shared/api/models.ts';
import type { NightSetup } from '#shared/api/night.ts';
import type { ProjectSetup } from '#shared/api/projects.ts';
import { api } from '../api.ts';

export function useAgentSetup(repo: string): SWRResponse<AgentSetup, Error> {
  return useSWR(['agent', repo], () => api.models.current({ repo }));
}

export function useProjectSetup(repo: string): SWRResponse<ProjectSetup, Error> {
  return useSWR(['setup', repo], () => api.projects.setup({ repo }));
}

export function useNightSetup(): SWRResponse<NightSetup, Error> {
  return useSWR('night', () => api.night.setup({}));
}

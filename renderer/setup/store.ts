import useSWR, { type SWRResponse } from 'swr';
import type { AgentSetup } from '#shared/api/models.ts';
import { api } from '../api.ts';

export function useAgentSetup(repo: string): SWRResponse<AgentSetup, Error> {
  return useSWR(['agent', repo], () => api.models.current({ repo }));
}

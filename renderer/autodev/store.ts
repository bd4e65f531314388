import useSWR, { type SWRResponse } from 'swr';
import { create } from 'zustand';
import type { RunRequest } from '#shared/api/run-request.ts';
import type { TrackListing } from '#shared/track.ts';
import { api } from '../api.ts';
import { goTo } from '../shell/store.ts';

export type CampaignTab = 'activity' | 'report' | 'review';

/** With no tab, a campaign shows whichever suits its status. */
export type Selection = { kind: 'track'; path: string } | { kind: 'campaign'; id: string; tab?: CampaignTab };

export const useSelections = create<Record<string, Selection>>(() => ({}));

export function selectTrack(repo: string, path: string): void {
  useSelections.setState({ [repo]: { kind: 'track', path } });
}

export function selectCampaign(repo: string, id: string, tab?: CampaignTab): void {
  useSelections.setState({ [repo]: { kind: 'campaign', id, tab } });
}

export function useTracks(repo: string | null): SWRResponse<TrackListing[], Error> {
  return useSWR(repo && ['tracks', repo], () => api.projects.tracks({ repo: repo ?? '' }));
}

export async function startCampaign(request: Omit<RunRequest, 'mode'>): Promise<void> {
  const { id } = await api.campaigns.start(request);
  selectCampaign(request.repo, id);
  goTo('autodev');
}

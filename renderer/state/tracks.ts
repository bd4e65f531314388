import useSWR, { type SWRResponse } from 'swr';
import type { TrackListing } from '#shared/schemas/track.ts';
import { api } from '../api/client.ts';
import { select } from './selection.ts';

export function selectTrack(repo: string, path: string): void {
  select(repo, 'autodev', { kind: 'track', path });
}

export function useTracks(repo: string | null): SWRResponse<TrackListing[], Error> {
  return useSWR(repo && ['tracks', repo], () => api.projects.tracks({ repo: repo ?? '' }));
}

import useSWR, { type SWRResponse } from 'swr';
import type { Campaign } from '#shared/ledger/summary.ts';
import type { TrackListing } from '#shared/schemas/track.ts';
import { shortestName } from '#shared/wording/paths.ts';
import { api } from '../api/client.ts';
import { select } from './selection.ts';

export function selectTrack(repo: string, path: string): void {
  select(repo, 'autodev', { kind: 'track', path });
}

/** The track's newest campaign. Two tracks can have one name, so it is found by its plan. */
export function campaignOf({ path }: TrackListing, campaigns: Campaign[]): Campaign | undefined {
  return campaigns.find(({ plan }) => plan === path);
}

/** Its name, or its folder where another track has that name too. */
export function trackTitle({ name, path }: TrackListing, all: TrackListing[]): string {
  const folderOf = (plan: string): string => plan.replace(/\/[^/]*$/, '');
  const namesakes = all.filter((it) => it.name === name && it.path !== path).map((it) => folderOf(it.path));
  if (namesakes.length === 0) return name;
  return namesakes.includes(folderOf(path)) ? path : shortestName(folderOf(path), namesakes);
}

export function useTracks(repo: string | null): SWRResponse<TrackListing[], Error> {
  return useSWR(repo && ['tracks', repo], () => api.projects.tracks({ repo: repo ?? '' }));
}

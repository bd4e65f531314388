import { create } from 'zustand';
import type { CampaignList } from '#shared/api/campaigns.ts';
import { hasOpenPullRequest } from '#shared/forge/state.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { api, onEvent } from '../api/client.ts';
import { reportFailure } from './shell.ts';

interface Campaigns extends CampaignList {
  loaded: boolean;
  /** The ids that had given up or lost their runner when the window opened, until the user has seen them. */
  stoppedAtStart: string[];
}

/** Every project's campaigns, newest first, kept current by events. */
export const useCampaigns = create<Campaigns>(() => ({
  campaigns: [],
  damaged: [],
  loaded: false,
  stoppedAtStart: [],
}));

export const hasStalled = (status: Campaign['status']): boolean => status === 'gave_up' || status === 'interrupted';

async function readAll(): Promise<void> {
  useCampaigns.setState(await api.campaigns.list({}));
}

function upsert(campaign: Campaign): void {
  useCampaigns.setState(({ campaigns, damaged }) => {
    const index = campaigns.findIndex(({ id }) => id === campaign.id);
    return {
      campaigns: index === -1 ? [campaign, ...campaigns] : campaigns.with(index, campaign),
      damaged: damaged.filter(({ id }) => id !== campaign.id),
    };
  });
}

/** `campaigns.get` checks the ledger against git. If the user merged by hand, the new status arrives as an event. */
function noticeMergesByHand(): void {
  for (const { id, status } of useCampaigns.getState().campaigns) {
    if (status === 'ready') api.campaigns.get({ id }).catch(() => {});
  }
}

/** A pull request that has ended arrives as an event too. A forge that is out of reach is reported in the review. */
function noticeEndedPullRequests(): void {
  const ids = useCampaigns.getState().campaigns.flatMap((it) => (hasOpenPullRequest(it) ? it.id : []));
  if (ids.length > 0) api.forge.refresh({ ids, unlessRecent: true }).catch(() => {});
}

export async function followCampaigns(): Promise<void> {
  onEvent('campaign', ({ campaign }) => upsert(campaign));
  onEvent('damaged', () => reportFailure(readAll()));
  window.addEventListener('focus', noticeMergesByHand);
  window.addEventListener('focus', noticeEndedPullRequests);
  await readAll();
  noticeEndedPullRequests();
  const stopped = useCampaigns.getState().campaigns.filter(({ status }) => hasStalled(status));
  // Someone who reloads the page has not been away.
  const isReload = sessionStorage.getItem('opened') !== null;
  sessionStorage.setItem('opened', '');
  useCampaigns.setState({ loaded: true, stoppedAtStart: isReload ? [] : stopped.map(({ id }) => id) });
}

/** Drops each refused campaign whose track has a newer campaign. */
export function withoutOldRefusals(campaigns: Campaign[]): Campaign[] {
  const seen = new Set<string>();
  return campaigns.filter(({ repo, name, status }) => {
    const isNewest = !seen.has(`${repo}\0${name}`);
    seen.add(`${repo}\0${name}`);
    return isNewest || status !== 'refused';
  });
}

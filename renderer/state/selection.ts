import { useRoute } from 'wouter';
import type { RunRequest } from '#shared/api/run-request.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { api } from '../api/client.ts';
import { addressOf, currentPlace, useDetail, visit, watchForLeaving } from './address.ts';
import { showFailure } from './shell.ts';

export type CampaignTab = 'activity' | 'timeline' | 'report' | 'review';

/** With no tab, a campaign shows whichever suits its status. */
export type Selection =
  | { kind: 'track' | 'ledger'; path: string }
  | { kind: 'research'; name: string }
  | { kind: 'seed'; id: string }
  | { kind: 'campaign'; id: string; tab?: CampaignTab };

const tabs: CampaignTab[] = ['activity', 'timeline', 'report', 'review'];

export function useSelection(): Selection | undefined {
  const [, params] = useRoute<{ kind: string; id?: string; tab?: string }>('/:mode/:kind/:id?/:tab?');
  const path = useDetail('path');
  const name = useDetail('name');
  const { kind, id, tab } = params ?? {};
  if (kind === 'campaign' && id) return { kind, id, tab: tabs.find((it) => it === tab) };
  if (kind === 'seed' && id) return { kind, id };
  if ((kind === 'track' || kind === 'ledger') && path) return { kind, path };
  return kind === 'research' && name ? { kind, name } : undefined;
}

/** An id goes in the path. Text that a user chose can hold any character, and goes in the query. */
export function selectionAddress(repo: string, mode: Campaign['mode'], selection: Selection): string {
  const { kind, id, tab, ...named }: { id?: string; tab?: string; kind: string } = selection;
  const parts = [mode, kind, id, tab].flatMap((part) => (part ? encodeURIComponent(part) : []));
  return addressOf(`/${parts.join('/')}`, { ...named, repo });
}

export function select(repo: string, mode: Campaign['mode'], selection: Selection): void {
  visit(selectionAddress(repo, mode, selection));
}

/** Selects the campaign in the mode that is showing, or else in autodev. */
export function selectCampaign(repo: string, id: string, tab?: CampaignTab): void {
  select(repo, currentPlace() === 'autoresearch' ? 'autoresearch' : 'autodev', { kind: 'campaign', id, tab });
}

/** Shows the campaign once it has started, unless the user has gone elsewhere since `first` or the start began. */
export async function startCampaign(request: RunRequest, first?: () => Promise<unknown>): Promise<void> {
  const stayed = watchForLeaving();
  try {
    if (first) await first();
    const { id } = await api.campaigns.start(request);
    if (stayed()) select(request.repo, request.mode, { kind: 'campaign', id });
  } catch (error) {
    // The pane that would have shown it is gone.
    if (!stayed()) showFailure(error);
    throw error;
  }
}

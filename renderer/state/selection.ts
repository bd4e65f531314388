import { create } from 'zustand';
import type { RunRequest } from '#shared/api/run-request.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { api } from '../api/client.ts';
import { goTo, useShell } from './shell.ts';

export type CampaignTab = 'activity' | 'report' | 'review';

/** With no tab, a campaign shows whichever suits its status. */
export type Selection =
  | { kind: 'track' | 'ledger'; path: string }
  | { kind: 'research'; name: string }
  | { kind: 'seed'; id: string }
  | { kind: 'campaign'; id: string; tab?: CampaignTab };

/** What each mode of each project has open. */
const useSelections = create<Record<string, Selection>>(() => ({}));

export function useSelection(repo: string, mode: Campaign['mode']): Selection | undefined {
  return useSelections((all) => all[`${mode} ${repo}`]);
}

export function select(repo: string, mode: Campaign['mode'], selection: Selection): void {
  useSelections.setState({ [`${mode} ${repo}`]: selection });
  goTo(mode);
}

/** Selects the campaign in the mode that is showing, or else in autodev. */
export function selectCampaign(repo: string, id: string, tab?: CampaignTab): void {
  const { place } = useShell.getState();
  select(repo, place === 'autoresearch' ? place : 'autodev', { kind: 'campaign', id, tab });
}

export async function startCampaign(request: RunRequest): Promise<void> {
  const { id } = await api.campaigns.start(request);
  select(request.repo, request.mode, { kind: 'campaign', id });
}

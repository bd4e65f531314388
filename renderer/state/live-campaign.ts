import { useEffect, useState } from 'react';
import type { Campaign } from '#shared/ledger/summary.ts';
import { fold, initialState } from '#shared/ledger/fold.ts';
import type { Row } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { Timeline } from '#shared/ledger/timeline.ts';
import { describeRow } from '#shared/wording/narration.ts';
import { api, oneAtATime, onEvent } from '../api/client.ts';

export interface LiveCampaign {
  /** From the back end, since the ledger alone cannot tell whether the runner is alive. */
  summary: Campaign;
  state: CampaignState;
  /** The latest rows that mean something to a person. */
  recentRows: Row[];
  timeline: Timeline;
}

const maxRecentRows = 500;

/** Folds a campaign's ledger as it grows. Mount it under a key, one per campaign. */
export function useCampaign(id: string): { campaign?: LiveCampaign; error?: unknown; retry: () => void } {
  const [result, setResult] = useState<{ campaign?: LiveCampaign; error?: unknown }>({});
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    let offset = 0;
    let state: CampaignState | undefined;
    let recentRows: Row[] = [];
    const timeline = new Timeline();
    const catchUp = oneAtATime(async () => {
      try {
        const page = await api.campaigns.rows({ id, offset });
        offset = page.offset;
        for (const row of page.rows) {
          timeline.add(row);
          if (state) fold(state, row);
          else if (row.type === 'started') state = initialState(row);
        }
        recentRows = [...recentRows, ...page.rows.filter((row) => describeRow(row))].slice(-maxRecentRows);
        if (state) setResult({ campaign: { summary: page.campaign, state: { ...state }, recentRows, timeline } });
      } catch (error) {
        setResult({ error });
      }
    });
    catchUp();
    const subscriptions = [
      onEvent('campaign', ({ campaign }) => campaign.id === id && catchUp()),
      onEvent('damaged', (event) => event.id === id && catchUp()),
    ];
    return () => subscriptions.forEach((unsubscribe) => unsubscribe());
  }, [id, attempt]);
  return { ...result, retry: () => setAttempt(attempt + 1) };
}

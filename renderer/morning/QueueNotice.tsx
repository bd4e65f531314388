import type { ReactNode } from 'react';
import type { Campaign } from '#shared/ledger/summary.ts';
import { isActive } from '#shared/ledger/state.ts';
import { plural } from '#shared/text.ts';
import { useCampaigns } from '../state/campaigns.ts';

/** Earliest first. */
export function inQueueOrder(a: Campaign, b: Campaign): number {
  return (a.queued_at ?? '').localeCompare(b.queued_at ?? '');
}

export function QueueNotice({ campaign }: { campaign: Campaign }): ReactNode {
  const ahead = useCampaigns((list) => list.campaigns).filter(
    (other) => isActive(other.status) && (other.status === 'running' || inQueueOrder(other, campaign) < 0),
  );
  return (
    <p className="border-b bg-side px-5 py-2">
      {ahead.length > 0 && `Behind ${plural(ahead.length, 'campaign')}. `}It starts by itself when a slot is free, even
      with this window closed. Waiting does not count against its hours.
    </p>
  );
}

import type { ReactNode } from 'react';
import { setDetails, useDetail } from '../state/address.ts';
import { Segments } from '../ui/Segments.tsx';
import { AgentFeed, GateFeed } from './Feeds.tsx';
import { HintLine } from './Hints.tsx';
import type { LiveCampaign } from '../state/live-campaign.ts';

/** What the agent says or what Belay found, and a line for a hint. */
export function FeedPane({ campaign }: { campaign: LiveCampaign }): ReactNode {
  const { state } = campaign;
  const feed = useDetail('feed') === 'gates' ? 'gates' : 'agent';
  const setFeed = (next: string): void => setDetails({ feed: next });
  return (
    <div className="flex min-h-0 min-w-0 flex-col">
      <div className="flex items-center justify-between gap-x-3 max-md:flex-wrap px-4 pt-2.5 pb-1">
        <Segments label="Feed" value={feed} options={{ agent: 'Agent', gates: 'Gates' }} onChange={setFeed} />
        <p className="truncate text-xs text-soft">
          {feed === 'agent'
            ? `In its own words · ${state.agent.model ?? state.agent.name}`
            : 'What Belay ran and found'}
        </p>
      </div>
      {feed === 'agent' ? <AgentFeed campaign={campaign} /> : <GateFeed campaign={campaign} />}
      <HintLine campaign={campaign} />
    </div>
  );
}

import type { ReactNode } from 'react';
import { findLane } from '#shared/ledger/lane.ts';
import { setDetails, useDetail } from '../state/address.ts';
import { Segments } from '../ui/Segments.tsx';
import { AgentFeed, GateFeed } from './Feeds.tsx';
import { HintLine } from './Hints.tsx';
import { LaneList } from './LaneList.tsx';
import type { LiveCampaign } from '../state/live-campaign.ts';

/** What the agent says or what Belay found, and a line for a hint. */
export function FeedPane({ campaign }: { campaign: LiveCampaign }): ReactNode {
  const { state } = campaign;
  const feed = useDetail('feed') === 'gates' ? 'gates' : 'agent';
  const setFeed = (next: string): void => setDetails({ feed: next });
  const lane = findLane(state, Number(useDetail('lane') ?? 1) - 1);
  const choose = (id: number): void => setDetails({ lane: id > 0 ? String(id + 1) : undefined });
  const agent = (lane.open?.type === 'turn_started' ? lane.open.agent : null) ?? lane.agent ?? state.agent;
  return (
    <div className="flex min-h-0 min-w-0 flex-col">
      <LaneList campaign={campaign} chosen={lane.id} onChoose={choose} />
      <div className="flex items-center justify-between gap-x-3 max-md:flex-wrap px-4 pt-2.5 pb-1">
        <Segments label="Feed" value={feed} options={{ agent: 'Agent', gates: 'Gates' }} onChange={setFeed} />
        <p className="truncate text-xs text-soft">
          {feed === 'agent' ? `In its own words · ${agent.model ?? agent.name}` : 'What Belay ran and found'}
        </p>
      </div>
      {feed === 'agent' ? (
        <AgentFeed key={lane.id} campaign={campaign} lane={lane} />
      ) : (
        <GateFeed campaign={campaign} lane={lane} />
      )}
      <HintLine campaign={campaign} />
    </div>
  );
}

import { useState, type ReactNode } from 'react';
import { findLane } from '#shared/ledger/lane.ts';
import { isUnfinished } from '#shared/ledger/state.ts';
import { api } from '../api/client.ts';
import { Composer } from '../ui/Composer.tsx';
import { Segments } from '../ui/Segments.tsx';
import { AgentFeed, GateFeed } from './Feeds.tsx';
import { LaneList } from './LaneList.tsx';
import type { LiveCampaign } from '../state/live-campaign.ts';

/** What the agent says or what Belay found, and a line for a hint. */
export function FeedPane({ campaign }: { campaign: LiveCampaign }): ReactNode {
  const { state, summary } = campaign;
  const [feed, setFeed] = useState<'agent' | 'gates'>('agent');
  const [chosen, setChosen] = useState(0);
  const lane = findLane(state, chosen);
  const agent = (lane.open?.type === 'turn_started' ? lane.open.agent : null) ?? lane.agent ?? state.agent;
  return (
    <div className="flex min-h-0 min-w-0 flex-col">
      <LaneList campaign={campaign} chosen={chosen} onChoose={setChosen} />
      <div className="flex items-center justify-between gap-3 px-4 pt-2.5 pb-1">
        <Segments label="Feed" value={feed} options={{ agent: 'Agent', gates: 'Gates' }} onChange={setFeed} />
        <p className="truncate text-xs text-soft">
          {feed === 'agent' ? `In its own words · ${agent.model ?? agent.name}` : 'What Belay ran and found'}
        </p>
      </div>
      {feed === 'agent' ? (
        <AgentFeed key={chosen} campaign={campaign} lane={lane} />
      ) : (
        <GateFeed campaign={campaign} lane={lane} />
      )}
      {isUnfinished(summary.status) && (
        <div className="space-y-1.5 px-4 pb-3">
          {state.hints.map(({ seq, text }) => (
            <p key={seq} className="truncate text-xs text-soft">
              For the next turn: {text}
            </p>
          ))}
          <Composer
            label="Send a hint for the next turn"
            onSend={(text) => api.campaigns.hint({ id: summary.id, text })}
          />
        </div>
      )}
    </div>
  );
}

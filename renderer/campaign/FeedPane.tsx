import { useState, type ReactNode } from 'react';
import { isUnfinished } from '#shared/ledger/state.ts';
import { api } from '../api/client.ts';
import { Composer } from '../ui/Composer.tsx';
import { Segments } from '../ui/Segments.tsx';
import { AgentFeed, GateFeed } from './Feeds.tsx';
import type { LiveCampaign } from '../state/live-campaign.ts';

/** What the agent says or what Belay found, and a line for a hint. */
export function FeedPane({ campaign }: { campaign: LiveCampaign }): ReactNode {
  const { state, summary } = campaign;
  const [feed, setFeed] = useState<'agent' | 'gates'>('agent');
  return (
    <div className="flex min-h-0 min-w-0 flex-col">
      <div className="flex items-center justify-between gap-3 px-4 pt-2.5 pb-1">
        <Segments label="Feed" value={feed} options={{ agent: 'Agent', gates: 'Gates' }} onChange={setFeed} />
        <p className="truncate text-xs text-soft">
          {feed === 'agent'
            ? `In its own words · ${state.agent.model ?? state.agent.name}`
            : 'What Belay ran and found'}
        </p>
      </div>
      {feed === 'agent' ? <AgentFeed campaign={campaign} /> : <GateFeed campaign={campaign} />}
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

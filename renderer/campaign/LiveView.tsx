import { GitPullRequestArrow } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { isResumable, isUnfinished } from '#shared/ledger/state.ts';
import { proofTally } from '#shared/wording.ts';
import { api } from '../api.ts';
import { selectCampaign } from '../autodev/store.ts';
import { Button } from '../ui/Button.tsx';
import { Composer } from '../ui/Composer.tsx';
import { Section } from '../ui/layout.tsx';
import { Segments } from '../ui/Segments.tsx';
import { Alert } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { BlockedHosts } from './BlockedHosts.tsx';
import { AgentFeed, GateFeed } from './Feeds.tsx';
import { ResumeButton } from './ResumeButton.tsx';
import type { LiveCampaign } from './store.ts';
import { TaskList } from './TaskList.tsx';
import { Vitals } from './Vitals.tsx';

function NextMove({ campaign: { summary } }: { campaign: LiveCampaign }): ReactNode {
  const { id, repo, status, tasks, reason } = summary;
  const action = useAction();
  if (status !== 'ready' && !isResumable(status)) return null;
  const cause =
    status === 'interrupted' ? 'Its runner ended without a word, perhaps in a restart.' : reason.split('\n')[0];
  return (
    <div className="space-y-2 border-b bg-side px-5 py-2">
      <div className="flex items-center justify-between gap-3">
        <p className="min-w-0">
          {status === 'ready'
            ? `Finished, and passed on a clean checkout. Tasks: ${proofTally(tasks)}.`
            : `${cause} Its work is kept.`}
        </p>
        {status === 'ready' ? (
          <Button look="primary" icon={GitPullRequestArrow} onClick={() => selectCampaign(repo, id, 'review')}>
            Review and merge
          </Button>
        ) : (
          <ResumeButton campaign={summary} action={action} />
        )}
      </div>
      <Alert problem={action.problem} />
    </div>
  );
}

export function LiveView({ campaign }: { campaign: LiveCampaign }): ReactNode {
  const { state, summary } = campaign;
  const [feed, setFeed] = useState<'agent' | 'gates'>('agent');
  return (
    <>
      <NextMove campaign={campaign} />
      <Vitals campaign={campaign} />
      <div className="grid min-h-0 flex-1 grid-cols-[2fr_3fr]">
        <div tabIndex={0} className="min-w-0 space-y-5 overflow-y-auto border-r py-3 pr-3 pl-5">
          <Section title="Tasks">
            <TaskList campaign={campaign} />
          </Section>
          <BlockedHosts state={state} />
        </div>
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
      </div>
    </>
  );
}

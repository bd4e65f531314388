import { GitPullRequestArrow } from 'lucide-react';
import type { ReactNode } from 'react';
import { closingHeadline } from '#shared/wording/research.ts';
import { isResumable } from '#shared/ledger/state.ts';
import { interruptedWords, proofTally } from '#shared/wording/campaign.ts';
import { selectCampaign } from '../state/selection.ts';
import { ResearchLive } from './ResearchLive.tsx';
import { GateApproval } from '../gates/GateApproval.tsx';
import { GateList } from '../gates/GateList.tsx';
import { CampaignGraph } from '../graph/TaskGraph.tsx';
import { QueueNotice } from '../morning/QueueNotice.tsx';
import { Button } from '../ui/Button.tsx';
import { Section } from '../ui/layout.tsx';
import { Alert } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { BlockedHosts } from './BlockedHosts.tsx';
import { FeedPane } from './FeedPane.tsx';
import { ResumeButton } from './ResumeButton.tsx';
import type { LiveCampaign } from '../state/live-campaign.ts';
import { TaskList } from './TaskList.tsx';
import { ProgressGauges } from './ProgressGauges.tsx';

function NextMove({ campaign: { summary, state } }: { campaign: LiveCampaign }): ReactNode {
  const { id, repo, mode, status, tasks } = summary;
  const hasWork = state.commits.length > 0;
  const action = useAction();
  if (status === 'queued') return <QueueNotice campaign={summary} />;
  if (status !== 'ready' && !isResumable(status)) return null;
  const cause = status === 'interrupted' ? `${interruptedWords}.` : state.advice.message.split('\n')[0];
  return (
    <div className="space-y-2 border-b bg-side px-5 py-2">
      <div className="flex flex-wrap items-center justify-between gap-x-3 gap-y-1">
        <p className="min-w-0 flex-1 basis-52 wrap-anywhere">
          {status === 'ready'
            ? mode === 'autoresearch'
              ? closingHeadline(state)
              : `Finished, and passed on a clean checkout. Tasks: ${proofTally(tasks)}.`
            : `${cause} Its work is kept.`}
        </p>
        {status === 'ready' ? (
          <Button
            look="primary"
            icon={hasWork ? GitPullRequestArrow : undefined}
            onClick={() => selectCampaign(repo, id, hasWork ? 'review' : 'report')}
          >
            {hasWork ? 'Review and merge' : 'Read the closing note'}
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
  return (
    <>
      {summary.status === 'waiting' ? <GateApproval campaign={campaign} /> : <NextMove campaign={campaign} />}
      <ProgressGauges campaign={campaign} />
      {state.start.mode === 'autoresearch' ? (
        <ResearchLive campaign={campaign} />
      ) : (
        <div className="split">
          <div tabIndex={0} className="min-w-0 space-y-5 overflow-y-auto py-3 md:border-r pr-3 pl-5">
            <Section title="Tasks">
              <TaskList campaign={campaign} />
            </Section>
            <CampaignGraph campaign={campaign} />
            <GateList campaign={campaign} />
            <BlockedHosts state={state} />
          </div>
          <FeedPane campaign={campaign} />
        </div>
      )}
    </>
  );
}

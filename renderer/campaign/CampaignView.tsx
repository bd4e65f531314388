import { ArrowLeft, CircleX, GitBranch } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { addedGateAwaited } from '#shared/policy/project-gates.ts';
import { describeStatus } from '#shared/wording/campaign.ts';
import { api } from '../api/client.ts';
import { CommandOffer } from '../setup/CommandOffer.tsx';
import { useCampaign, type LiveCampaign } from '../state/live-campaign.ts';
import { selectCampaign, startCampaign, type CampaignTab } from '../state/selection.ts';
import { goTo, reportFailure } from '../state/shell.ts';
import { Button } from '../ui/Button.tsx';
import { Page, PaneHeader } from '../ui/layout.tsx';
import { Chip, StatusMark } from '../ui/marks.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { Output } from '../ui/Output.tsx';
import { Segments } from '../ui/Segments.tsx';
import { Alert, Failed, Loading } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { Approval } from './Approval.tsx';
import { BlockedHosts } from './BlockedHosts.tsx';
import { HeaderActions } from './HeaderActions.tsx';
import { UnseenHints } from './Hints.tsx';
import { LiveView } from './LiveView.tsx';
import { MendResearchButton, MendResearchDialog } from './MendResearch.tsx';
import { ReportView } from './ReportView.tsx';

const ReviewView = onDemand(() => import('../review/ReviewView.tsx'), <Loading text="Opening the review…" />);
const TimelineView = onDemand(() => import('./TimelineView.tsx'));

function Refusal({ campaign: { state } }: { campaign: LiveCampaign }): ReactNode {
  const { start, work, research, advice } = state;
  const goal = work.goal ?? research.draft?.goal;
  const [cause = '', ...output] = advice.message.split('\n');
  const action = useAction();
  const again = (): Promise<void> =>
    startCampaign({
      repo: start.repo,
      mode: start.mode,
      ...(state.forge.issue
        ? { issue: state.forge.issue.url }
        : goal
          ? { goal }
          : { track: work.track?.path ?? start.name }),
    });
  return (
    <Page>
      <h2 className="flex items-center gap-2 text-title font-semibold">
        <CircleX aria-hidden size={16} className="text-bad" /> No agent was started
      </h2>
      <Alert problem={action.problem ?? { ...advice, message: cause }} />
      {output.length > 0 && <Output label="The command’s output" text={output.join('\n')} />}
      <BlockedHosts state={state} />
      <CommandOffer repo={start.repo} needed={false} onSaved={() => action.run(again)} />
      <div className="flex flex-wrap gap-2">
        <Button look="primary" busy={action.busy} onClick={() => action.run(again)}>
          Try again
        </Button>
        <Button onClick={() => goTo('settings')}>Change the commands</Button>
        <MendResearchButton state={state} />
      </div>
    </Page>
  );
}

function Body({ campaign, tab }: { campaign: LiveCampaign; tab: CampaignTab }): ReactNode {
  const { status, report } = campaign.summary;
  if (tab === 'review') return <ReviewView campaign={campaign} />;
  if (tab === 'timeline') return <TimelineView campaign={campaign} />;
  if (tab === 'report') return <ReportView key={report} campaign={campaign} />;
  if (status === 'refused') return <Refusal campaign={campaign} />;
  const showsDraft = status === 'waiting' && !addedGateAwaited(campaign.state);
  return showsDraft ? <Approval campaign={campaign} /> : <LiveView campaign={campaign} />;
}

export function CampaignView({
  repo,
  id,
  tab: chosen,
}: {
  repo: string;
  id: string;
  tab: CampaignTab | undefined;
}): ReactNode {
  const { campaign, error, retry } = useCampaign(id);
  const isReady = campaign?.summary.status === 'ready';
  // The review is the next click, and its viewer is the largest part of the window.
  useEffect(() => (isReady ? ReviewView.preload() : undefined), [isReady]);
  if (error) {
    return (
      <Failed title="This campaign cannot be read" error={error} onRetry={retry}>
        <Button onClick={() => reportFailure(api.desktop.reveal({ id, what: 'ledger' }))}>Show the ledger</Button>
      </Failed>
    );
  }
  if (!campaign) return <Loading text="Reading the ledger…" />;
  const { name, status, branch, report } = campaign.summary;
  const tabs = {
    activity: 'Activity',
    ...(status !== 'refused' && { timeline: 'Timeline' }),
    ...(report && { report: 'Report' }),
    ...(campaign.state.commits.length > 0 && { review: 'Review' }),
  };
  const tab = chosen && chosen in tabs ? chosen : status === 'gave_up' ? 'report' : 'activity';
  const title = (
    <span className="flex items-center gap-1">
      {tab === 'review' && (
        <Button
          look="quiet"
          icon={ArrowLeft}
          aria-label="Back to the campaign"
          onClick={() => selectCampaign(repo, id)}
        />
      )}
      <span className="truncate">{name}</span>
    </span>
  );
  const detail = (
    <>
      <span role="status" className="flex min-w-0">
        <Chip className="text-ink">
          <StatusMark status={status} /> {describeStatus(campaign.summary)}
        </Chip>
      </span>
      <span className="hidden min-w-0 items-center gap-1 xl:flex">
        <GitBranch aria-hidden size={13} className="shrink-0" /> <code className="truncate">{branch}</code>
      </span>
    </>
  );
  return (
    <>
      <PaneHeader title={title} detail={detail}>
        {Object.keys(tabs).length > 1 && (
          <Segments<CampaignTab>
            label="View"
            value={tab}
            options={tabs}
            onChange={(next) => selectCampaign(repo, id, next)}
          />
        )}
        <HeaderActions campaign={campaign} />
      </PaneHeader>
      <UnseenHints campaign={campaign} />
      <Body campaign={campaign} tab={tab} />
      <MendResearchDialog state={campaign.state} />
    </>
  );
}

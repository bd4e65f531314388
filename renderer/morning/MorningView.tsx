import { Sunrise } from 'lucide-react';
import type { ReactNode } from 'react';
import { elapsedAt, type Campaign } from '#shared/ledger/summary.ts';
import type { Status } from '#shared/ledger/state.ts';
import { formatDuration } from '#shared/text.ts';
import { signalWords, spendWords, statusWords, workTally } from '#shared/wording/campaign.ts';
import { useCampaigns, withoutOldRefusals } from '../state/campaigns.ts';
import { showCampaign } from '../state/commands.ts';
import { useProjectNames } from '../state/project-names.ts';
import { goTo, reportFailure } from '../state/shell.ts';
import { Activities } from '../ui/Activities.tsx';
import { Button } from '../ui/Button.tsx';
import { DetailPane } from '../ui/DetailPane.tsx';
import { Page, PaneHeader, Section } from '../ui/layout.tsx';
import { StatusMark } from '../ui/marks.tsx';
import { Alert, Empty } from '../ui/states.tsx';
import { formatWhen } from '../ui/format-when.ts';
import { useNow } from '../ui/use-now.ts';
import { inQueueOrder } from './QueueNotice.tsx';

const groups: [title: string, statuses: Status[], most: number][] = [
  ['Ready for review', ['ready'], Infinity],
  ['Stuck', ['gave_up', 'interrupted', 'stopped', 'refused'], Infinity],
  ['Waiting for you', ['waiting'], Infinity],
  ['Running', ['running'], Infinity],
  ['Queued', ['queued'], Infinity],
  ['Merged lately', ['merged'], 5],
];

function Row({ campaign, where }: { campaign: Campaign; where: string }): ReactNode {
  const { id, repo, name, status, signal, elapsed_ms, updated_at, spend, running } = campaign;
  const now = useNow(status === 'running');
  const { title, tally } = workTally(campaign);
  const hasWorked = status !== 'queued' || elapsed_ms > 0;
  const cause =
    status === 'gave_up' && signal
      ? `${signalWords[signal]}. `
      : ['interrupted', 'stopped', 'refused'].includes(status)
        ? `${statusWords[status]}. `
        : '';
  return (
    <li className="[contain-intrinsic-size:auto_56px] [content-visibility:auto]">
      <button
        type="button"
        onClick={() => reportFailure(showCampaign(repo, id))}
        className="grid w-full grid-cols-[auto_1fr] gap-x-2.5 md:grid-cols-[auto_1fr_auto] px-3.5 py-2.5 text-left hover:bg-side"
      >
        <StatusMark status={status} />
        <span className="min-w-0 wrap-anywhere">
          <span className="block md:truncate">
            <span className="font-medium">{name}</span> <span className="text-soft">in {where}</span>
          </span>
          <span className="block text-xs text-soft md:truncate">
            {cause}
            {title}: {tally}
          </span>
          <Activities running={running} now={now} />
        </span>
        <span className="text-soft tabular-nums max-md:col-start-2 max-md:text-xs md:text-right">
          <span className="block">
            {hasWorked && `${formatDuration(elapsedAt(campaign, now))} · `}
            {status === 'running' ? `since ${formatWhen(campaign.started_at)}` : formatWhen(updated_at)}
          </span>
          {hasWorked && <span className="block text-xs">{spendWords(spend)}</span>}
        </span>
      </button>
    </li>
  );
}

export function MorningView(): ReactNode {
  const { campaigns, damaged } = useCampaigns();
  const nameOf = useProjectNames();
  const current = withoutOldRefusals(campaigns);
  const filled = groups
    .map(([title, statuses, most]) => ({
      title,
      members: current
        .filter(({ status }) => statuses.includes(status))
        .toSorted(statuses.includes('queued') ? inQueueOrder : () => 0)
        .slice(0, most),
    }))
    .filter(({ members }) => members.length > 0);
  return (
    <DetailPane showing="morning">
      <PaneHeader title="Morning" detail="Every project’s campaigns" />
      {filled.length === 0 && damaged.length === 0 ? (
        <Empty
          icon={Sunrise}
          title="Nothing needs you"
          text="Start a track in the evening, and what became of it will be here."
        >
          <Button look="primary" onClick={() => goTo('autodev')}>
            Start a track
          </Button>
        </Empty>
      ) : (
        <Page>
          {damaged.map((problem) => (
            <Alert key={problem.id} problem={problem} />
          ))}
          {filled.map(({ title, members }) => (
            <Section key={title} title={title}>
              <ul className="card divide-y overflow-hidden">
                {members.map((campaign) => (
                  <Row key={campaign.id} campaign={campaign} where={nameOf({ repo: campaign.repo })} />
                ))}
              </ul>
            </Section>
          ))}
        </Page>
      )}
    </DetailPane>
  );
}

import { Play, Sprout, Undo2, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { FiledSeed } from '#shared/api/memory.ts';
import { seedTitle } from '#shared/schemas/handoff.ts';
import { api } from '../api/client.ts';
import { watchForLeaving } from '../state/address.ts';
import { useCampaigns } from '../state/campaigns.ts';
import { showCampaign } from '../state/commands.ts';
import { Button } from '../ui/Button.tsx';
import { Page, PaneHeader, Section } from '../ui/layout.tsx';
import { Facts } from '../ui/Facts.tsx';
import { Markdown } from '../ui/Markdown.tsx';
import { Alert, Empty, Failed, Loading, Sentence } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { formatWhen } from '../ui/format-when.ts';
import { CampaignLink } from './CampaignLink.tsx';
import { SourceChip } from './SourceChip.tsx';
import { changing, useSeeds } from './store.ts';

const firstSteps = {
  issue: 'Starts with a plan for you to approve',
  hypothesis: 'Becomes a research campaign’s goal',
};

function SeedBody({ filed: { seed, source, from, campaign, filed_at, status } }: { filed: FiledSeed }): ReactNode {
  const origin = useCampaigns(({ campaigns }) => campaigns.find(({ id }) => id === from));
  const issue = seed.kind === 'issue' ? seed : null;
  return (
    <>
      <div className="space-y-3">
        <h2 className="text-base font-semibold wrap-anywhere">
          <Sentence text={seedTitle(seed)} />
        </h2>
        <SourceChip source={source} />
      </div>
      <Section title={issue ? 'Motivation' : 'Suggested experiment'}>
        <Markdown text={seed.kind === 'issue' ? seed.motivation : seed.suggested_experiment} />
      </Section>
      <Facts
        facts={{
          'Started as': campaign && <CampaignLink id={campaign} />,
          'Proposed by': from && <CampaignLink id={from} />,
          Evidence: seed.evidence.map((path) => (
            <code key={path} className="block">
              {path}
            </code>
          )),
          'Suggested repository': issue?.suggested_repo,
          'Suggested tier': issue?.suggested_tier,
          Filed: formatWhen(filed_at),
        }}
      />
      {status === 'waiting' && origin && origin.status !== 'merged' && (
        <p className="text-soft">
          {origin.name} is not merged, so a campaign that starts now will not have its changes.
        </p>
      )}
    </>
  );
}

/** One seed, for a mode's detail pane. */
export function SeedView({ repo, id }: { repo: string; id: string }): ReactNode {
  const { data: inbox, error, mutate } = useSeeds(repo);
  const starting = useAction();
  const marking = useAction();
  const filed = inbox?.seeds.find((it) => it.id === id);
  if (!inbox && error) return <Failed title="The inbox could not be read" error={error} onRetry={mutate} />;
  if (!inbox) return <Loading text="Reading the inbox…" />;
  if (!filed) return <Empty icon={Sprout} title="This seed is gone" text="Choose something else from the list." />;
  const { seed, status } = filed;
  const waiting = status === 'waiting';
  const start = async (): Promise<void> => {
    const stayed = watchForLeaving();
    const campaign = await changing(repo, api.memory.startSeed({ repo, id }));
    if (stayed()) await showCampaign(repo, campaign.id);
  };
  const toggle = (): Promise<void> =>
    changing(repo, api.memory.setSeedStatus({ repo, id, status: waiting ? 'dismissed' : 'waiting' }));
  const statusText = { waiting: firstSteps[seed.kind], started: 'Started', dismissed: 'Dismissed' }[status];
  return (
    <>
      <PaneHeader
        title={seed.kind === 'issue' ? 'Issue seed' : 'Hypothesis seed'}
        detail={
          <span role="status" className="truncate">
            {statusText}
          </span>
        }
      >
        <Button icon={waiting ? X : Undo2} disabled={starting.busy} onClick={() => marking.run(toggle)}>
          {waiting ? 'Dismiss' : 'Back to the inbox'}
        </Button>
        {waiting && (
          <Button look="primary" icon={Play} busy={starting.busy} onClick={() => starting.run(start)}>
            Start
          </Button>
        )}
      </PaneHeader>
      <Page>
        <Alert problem={starting.problem ?? marking.problem} />
        <SeedBody filed={filed} />
      </Page>
    </>
  );
}

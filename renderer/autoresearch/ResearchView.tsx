import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { withDefaults } from '#shared/autoresearch/defaults.ts';
import type { ResearchSpec } from '#shared/autoresearch/spec.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { isUnfinished } from '#shared/ledger/state.ts';
import { plural } from '#shared/text.ts';
import { statusWords } from '#shared/wording/campaign.ts';
import { StartSummary } from '../campaign/StartSummary.tsx';
import { selectCampaign, startCampaign } from '../state/selection.ts';
import { Button } from '../ui/Button.tsx';
import { Facts } from '../ui/Facts.tsx';
import { Page, PaneHeader, Section } from '../ui/layout.tsx';
import { Alert } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { TrialPanel } from '../experiments/Outlook.tsx';
import { useTrial } from '../experiments/store.ts';

interface Props {
  repo: string;
  name: string;
  spec: ResearchSpec;
  campaign: Campaign | undefined;
}

export function ResearchView({ repo, name, spec, campaign }: Props): ReactNode {
  const { goal, measure, metric, direction, editable, experiments, plateau, holdout } = withDefaults(spec);
  const action = useAction();
  const trial = useTrial(repo, spec);
  const start = (): void => action.run(() => startCampaign({ repo, mode: 'autoresearch', track: name }));
  return (
    <>
      <PaneHeader title={name} detail={`${metric}, ${direction} is better`}>
        {campaign && isUnfinished(campaign.status) ? (
          <Button onClick={() => selectCampaign(repo, campaign.id)}>{statusWords[campaign.status]}: open it</Button>
        ) : (
          <Button look="primary" icon={Play} busy={action.busy} onClick={start}>
            Start
          </Button>
        )}
      </PaneHeader>
      <Page>
        <Alert problem={action.problem} />
        <p className="text-[15px] font-semibold wrap-anywhere whitespace-pre-line">{goal}</p>
        <Section title="What a night can show">
          <TrialPanel trial={trial} metric={metric} />
        </Section>
        <Section title="The benchmark">
          <Facts
            facts={{
              'Measured by': <code>{measure}</code>,
              'May change': <code>{editable.join(', ')}</code>,
              Holdout: holdout && <code>{holdout}</code>,
              'Ends after': `${plural(experiments, 'experiment')}${plateau < experiments ? `, or ${plateau} in a row without a keep` : ''}`,
            }}
          />
        </Section>
        <Section title="Terms">
          <StartSummary repo={repo} />
        </Section>
      </Page>
    </>
  );
}

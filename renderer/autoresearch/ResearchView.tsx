import { Pencil, Play, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { SavedResearch } from '#shared/api/research.ts';
import { withDefaults } from '#shared/autoresearch/defaults.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { isUnfinished } from '#shared/ledger/state.ts';
import { plural } from '#shared/text.ts';
import { describeStatus } from '#shared/wording/campaign.ts';
import { api } from '../api/client.ts';
import { StartSummary } from '../campaign/StartSummary.tsx';
import { useDialog } from '../state/address.ts';
import { selectCampaign, startCampaign } from '../state/selection.ts';
import { Button } from '../ui/Button.tsx';
import { Facts } from '../ui/Facts.tsx';
import { Page, PaneHeader, Section } from '../ui/layout.tsx';
import { Modal } from '../ui/Modal.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { Alert } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { TrialPanel } from '../experiments/Outlook.tsx';
import { useResearches, useTrial } from '../experiments/store.ts';

const EditResearch = onDemand(() => import('../experiments/EditResearch.tsx'));

interface Props extends SavedResearch {
  repo: string;
  campaign: Campaign | undefined;
}

function DeleteResearch({ repo, name, onClose }: { repo: string; name: string; onClose: () => void }): ReactNode {
  const { mutate } = useResearches(repo);
  const remove = (): Promise<unknown> => api.research.remove({ repo, name }).then(() => mutate());
  return (
    <Modal title={`Delete ${name}?`} submit="Delete" action={useAction()} onSubmit={remove} onClose={onClose}>
      <p className="text-soft">
        It is taken out of your own settings. Its campaigns stay, and so does a research of this name in{' '}
        <code>belay.toml</code>.
      </p>
    </Modal>
  );
}

export function ResearchView({ repo, name, spec, own, unmerged, campaign }: Props): ReactNode {
  const { goal, measure, metric, direction, editable, experiments, plateau, holdout } = withDefaults(spec);
  const action = useAction();
  const editing = useDialog('edit-research');
  const [deleting, setDeleting] = useState(false);
  const trial = useTrial(repo, spec);
  const start = (): void => action.run(() => startCampaign({ repo, mode: 'autoresearch', track: name }));
  return (
    <>
      <PaneHeader title={name} detail={`${metric}, ${direction} is better`}>
        {own && (
          <Button look="quiet" icon={Trash2} aria-label="Delete the research" onClick={() => setDeleting(true)} />
        )}
        <Button icon={Pencil} onClick={editing.open}>
          Edit
        </Button>
        {campaign && (isUnfinished(campaign.status) || campaign.id === unmerged) ? (
          <Button onClick={() => selectCampaign(repo, campaign.id)}>{describeStatus(campaign)}: open it</Button>
        ) : (
          <Button look="primary" icon={Play} busy={action.busy} onClick={start}>
            Start
          </Button>
        )}
      </PaneHeader>
      <Page>
        <Alert problem={action.problem} />
        <p className="text-title font-semibold wrap-anywhere whitespace-pre-line">{goal}</p>
        <Section title="What a night can show">
          {unmerged ? (
            <p className="text-soft">
              The benchmark’s code is only on its campaign’s branch. Once that is merged, it can be tried and started
              from here.
            </p>
          ) : (
            <TrialPanel trial={trial} metric={metric} />
          )}
        </Section>
        <Section title="The benchmark">
          <Facts
            facts={{
              'Measured by': <code>{measure}</code>,
              'May change': <code>{editable.join(', ')}</code>,
              Holdout: holdout && <code>{holdout}</code>,
              'Ends after': `${plural(experiments, 'experiment')}${plateau < experiments ? `, or ${plateau} in a row without a keep` : ''}`,
              'Saved in': own ? 'Your own settings' : <code>belay.toml</code>,
            }}
          />
        </Section>
        <Section title="Terms">
          <StartSummary repo={repo} />
        </Section>
      </Page>
      {editing.isOpen && <EditResearch repo={repo} name={name} spec={spec} onClose={editing.close} />}
      {deleting && <DeleteResearch repo={repo} name={name} onClose={() => setDeleting(false)} />}
    </>
  );
}

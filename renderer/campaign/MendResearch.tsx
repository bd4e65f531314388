import { Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CampaignState } from '#shared/ledger/state.ts';
import { useResearches } from '../experiments/store.ts';
import { openDialog, useDialog } from '../state/address.ts';
import { startCampaign } from '../state/selection.ts';
import { Button } from '../ui/Button.tsx';
import { onDemand } from '../ui/on-demand.tsx';

const EditResearch = onDemand(() => import('../experiments/EditResearch.tsx'));

/** The campaign is at rest, and will read its research's settings again when it goes on. */
export function canEditResearch({ status, research, lanes: [lane] }: CampaignState): boolean {
  return !!research.spec && lane.attempt.step !== 'benchmark' && ['gave_up', 'stopped', 'refused'].includes(status);
}

export function MendResearchButton({ state }: { state: CampaignState }): ReactNode {
  return (
    canEditResearch(state) && (
      <Button icon={Pencil} onClick={() => openDialog('edit-research')}>
        Edit the research
      </Button>
    )
  );
}

export function MendResearchDialog({ state }: { state: CampaignState }): ReactNode {
  const { start, research, status } = state;
  const { id, repo, mode, name } = start;
  const dialog = useDialog('edit-research');
  const { data: saved, isLoading } = useResearches(dialog.isOpen ? repo : null);
  const spec = saved?.find((it) => it.name === name)?.spec ?? research.spec;
  if (!dialog.isOpen || isLoading || !spec || !canEditResearch(state)) return null;
  const isRefused = status === 'refused';
  return (
    <EditResearch
      repo={repo}
      name={name}
      spec={spec}
      submit={isRefused ? 'Save and try again' : 'Save and resume'}
      around={(save) => startCampaign({ repo, mode, ...(isRefused ? { track: name } : { id }) }, save)}
      onClose={dialog.close}
    />
  );
}

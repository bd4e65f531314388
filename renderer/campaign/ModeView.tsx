import { useEffect, type ReactNode } from 'react';
import type { Project } from '#shared/api/projects.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { isActive, needsAttention } from '#shared/ledger/state.ts';
import { LedgerGroup } from '../ledgers/LedgerGroup.tsx';
import { LedgerView } from '../ledgers/LedgerView.tsx';
import { SeedInbox } from '../memory/SeedInbox.tsx';
import { SeedView } from '../memory/SeedView.tsx';
import { useCampaigns, withoutOldRefusals } from '../state/campaigns.ts';
import { settleOn } from '../state/address.ts';
import { select, selectionAddress, useSelection, type Selection } from '../state/selection.ts';
import { Sidebar } from '../sidebar/Sidebar.tsx';
import { DetailPane } from '../ui/DetailPane.tsx';
import { CampaignGroup } from './CampaignGroup.tsx';
import { CampaignView } from './CampaignView.tsx';

interface ModeState {
  mode: Campaign['mode'];
  campaigns: Campaign[];
  selection: Selection | undefined;
}

/** Where the address names nothing, it settles on a campaign that runs or needs the user, or else on the `fallback`. */
export function useMode(repo: string, mode: Campaign['mode'], fallback: Selection | undefined): ModeState {
  const campaigns = withoutOldRefusals(
    useCampaigns((list) => list.campaigns).filter((it) => it.repo === repo && it.mode === mode),
  );
  const pressing = campaigns.find(({ status }) => isActive(status) || needsAttention(status));
  const chosen = useSelection();
  const selection: Selection | undefined = chosen ?? (pressing ? { kind: 'campaign', id: pressing.id } : fallback);
  const unchosen = !chosen && selection && selectionAddress(repo, mode, selection);
  useEffect(() => (unchosen ? settleOn(unchosen) : undefined), [unchosen]);
  return { mode, campaigns, selection };
}

/** Leaves out a campaign's tab, since the campaign stays mounted from one tab to the next. */
function keyOf(selection: Selection): string {
  const name = 'id' in selection ? selection.id : 'path' in selection ? selection.path : selection.name;
  return `${selection.kind} ${name}`;
}

interface Props extends ModeState {
  project: Project;
  /** The mode's own group in the sidebar. */
  list: ReactNode;
  /** The mode's own pane, shown unless a campaign, a seed or a ledger is selected. */
  children: ReactNode;
}

export function ModeView({ project, mode, campaigns, selection, list, children }: Props): ReactNode {
  const { repo } = project;
  const detail = (): ReactNode => {
    if (selection?.kind === 'campaign') return <CampaignView repo={repo} id={selection.id} tab={selection.tab} />;
    if (selection?.kind === 'seed') return <SeedView repo={repo} id={selection.id} />;
    if (selection?.kind === 'ledger') return <LedgerView repo={repo} branch={selection.path} />;
    return children;
  };
  return (
    <>
      {/* A diff needs the width. */}
      {!(selection?.kind === 'campaign' && selection.tab === 'review') && (
        <Sidebar project={project}>
          <SeedInbox
            repo={repo}
            mode={mode}
            selected={selection?.kind === 'seed' ? selection.id : undefined}
            onSelect={(id) => select(repo, mode, { kind: 'seed', id })}
          />
          {list}
          <CampaignGroup campaigns={campaigns} selection={selection} />
          <LedgerGroup repo={repo} mode={mode} />
        </Sidebar>
      )}
      <DetailPane showing={selection && keyOf(selection)}>{detail()}</DetailPane>
    </>
  );
}

import { FlaskConical, Play, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Project } from '#shared/api/projects.ts';
import { CampaignGroup, useModeCampaigns } from '../campaign/CampaignGroup.tsx';
import { CampaignView } from '../campaign/CampaignView.tsx';
import { LedgerGroup } from '../ledgers/LedgerGroup.tsx';
import { LedgerView } from '../ledgers/LedgerView.tsx';
import { SeedInbox } from '../memory/SeedInbox.tsx';
import { SeedView } from '../memory/SeedView.tsx';
import { runCommand } from '../shell/commands.ts';
import { select, useSelection, type Selection } from '../shell/selection.ts';
import { Sidebar } from '../shell/Sidebar.tsx';
import { Button } from '../ui/Button.tsx';
import { ListGroup, ListRow } from '../ui/layout.tsx';
import { Empty, Failed, Loading, PaneBoundary } from '../ui/states.tsx';
import { ResearchView } from './ResearchView.tsx';
import { useResearches } from './store.ts';

export default function AutoresearchView({ project }: { project: Project }): ReactNode {
  const { repo } = project;
  const { data: researches, error, mutate } = useResearches(repo);
  const { campaigns, pressing } = useModeCampaigns(repo, 'autoresearch');
  const suggested: Selection | undefined =
    pressing ?? (researches?.[0] && { kind: 'research', name: researches[0].name });
  const selection = useSelection(repo, 'autoresearch') ?? suggested;
  const research = researches?.find(({ name }) => selection?.kind === 'research' && name === selection.name);
  const create = (): void => runCommand('newResearch');

  const detail = (): ReactNode => {
    if (selection?.kind === 'campaign') return <CampaignView repo={repo} id={selection.id} tab={selection.tab} />;
    if (selection?.kind === 'seed') return <SeedView repo={repo} id={selection.id} />;
    if (selection?.kind === 'ledger') return <LedgerView repo={repo} branch={selection.path} />;
    if (research)
      return <ResearchView repo={repo} {...research} campaign={campaigns.find(({ name }) => name === research.name)} />;
    if (error) {
      return (
        <Failed title="The settings could not be read" error={error}>
          <Button onClick={() => void mutate()}>Try again</Button>
        </Failed>
      );
    }
    if (!researches) return <Loading text="Reading the settings…" />;
    return (
      <Empty
        icon={FlaskConical}
        title="No research yet"
        text="Name a number that should go up or down. The agent tries ideas all night, Belay measures each one, and only gains that stand clear of the noise are kept."
      >
        <Button look="primary" icon={Plus} onClick={create}>
          New research
        </Button>
        <Button icon={Play} onClick={() => runCommand('researchDemo')}>
          Try the research demo
        </Button>
      </Empty>
    );
  };

  return (
    <>
      {/* A diff needs the width. */}
      {!(selection?.kind === 'campaign' && selection.tab === 'review') && (
        <Sidebar project={project}>
          <SeedInbox
            repo={repo}
            mode="autoresearch"
            selected={selection?.kind === 'seed' ? selection.id : undefined}
            onSelect={(id) => select(repo, 'autoresearch', { kind: 'seed', id })}
          />
          <ListGroup
            title="Research"
            action={<Button look="quiet" icon={Plus} aria-label="Add research" onClick={create} />}
          >
            {researches?.length === 0 && <p className="px-2 text-soft">None yet.</p>}
            {researches?.map(({ name, spec }) => (
              <ListRow
                key={name}
                title={name}
                detail={`${spec.metric}, ${spec.direction} is better`}
                selected={name === research?.name}
                onClick={() => select(repo, 'autoresearch', { kind: 'research', name })}
              />
            ))}
          </ListGroup>
          <CampaignGroup campaigns={campaigns} selection={selection} />
          <LedgerGroup repo={repo} mode="autoresearch" />
        </Sidebar>
      )}
      <div className="flex min-w-0 flex-1 flex-col">
        <PaneBoundary key={selection && 'id' in selection ? selection.id : research?.name}>{detail()}</PaneBoundary>
      </div>
    </>
  );
}

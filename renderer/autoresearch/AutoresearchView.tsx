import { FlaskConical, Play, Plus } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import type { Project } from '#shared/api/projects.ts';
import { ModeView, useMode } from '../campaign/ModeView.tsx';
import { runCommand } from '../state/commands.ts';
import { select } from '../state/selection.ts';
import { Button } from '../ui/Button.tsx';
import { ListGroup, ListRow } from '../ui/layout.tsx';
import { Empty, Failed, Loading } from '../ui/states.tsx';
import { ResearchView } from './ResearchView.tsx';
import { useResearches } from '../experiments/store.ts';

export default function AutoresearchView({ project }: { project: Project }): ReactNode {
  const { repo } = project;
  const { data: researches, error, mutate } = useResearches(repo);
  const view = useMode(repo, 'autoresearch', researches?.[0] && { kind: 'research', name: researches[0].name });
  const { campaigns, selection } = view;
  const research = researches?.find(({ name }) => selection?.kind === 'research' && name === selection.name);
  const statuses = campaigns.map(({ status }) => status).join();
  // An approval adds a drafted research to the list, and a merge brings its code.
  useEffect(() => void mutate(), [statuses, mutate]);
  const create = (): void => runCommand('newResearch');

  const detail = (): ReactNode => {
    if (research)
      return <ResearchView repo={repo} {...research} campaign={campaigns.find(({ name }) => name === research.name)} />;
    if (error) return <Failed title="The settings could not be read" error={error} onRetry={mutate} />;
    if (!researches) return <Loading text="Reading the settings…" />;
    return (
      <Empty
        icon={FlaskConical}
        title={researches.length > 0 ? 'Choose what to research' : 'No research yet'}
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

  const list = (
    <ListGroup title="Research" action={<Button look="quiet" icon={Plus} aria-label="Add research" onClick={create} />}>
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
  );

  return (
    <ModeView project={project} {...view} list={list}>
      {detail()}
    </ModeView>
  );
}

import { ListChecks, Plus } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import type { Project } from '#shared/api/projects.ts';
import { CampaignGroup, useModeCampaigns } from '../campaign/CampaignGroup.tsx';
import { CampaignView } from '../campaign/CampaignView.tsx';
import { SeedInbox } from '../memory/SeedInbox.tsx';
import { SeedView } from '../memory/SeedView.tsx';
import { LedgerGroup } from '../ledgers/LedgerGroup.tsx';
import { LedgerView } from '../ledgers/LedgerView.tsx';
import { runCommand } from '../shell/commands.ts';
import { Sidebar } from '../shell/Sidebar.tsx';
import { Button } from '../ui/Button.tsx';
import { ListGroup, ListRow } from '../ui/layout.tsx';
import { Meter } from '../ui/marks.tsx';
import { Empty, Failed, Loading, PaneBoundary } from '../ui/states.tsx';
import { select, useSelection, type Selection } from '../shell/selection.ts';
import { selectTrack, useTracks } from './store.ts';
import { TrackView } from './TrackView.tsx';

export default function AutodevView({ project }: { project: Project }): ReactNode {
  const { repo } = project;
  const { data: tracks, error, mutate } = useTracks(repo);
  const { campaigns, pressing } = useModeCampaigns(repo, 'autodev');
  const suggested: Selection | undefined = pressing ?? (tracks?.[0] && { kind: 'track', path: tracks[0].path });
  const selection = useSelection(repo, 'autodev') ?? suggested;
  const track = tracks?.find(({ path }) => selection?.kind === 'track' && path === selection.path);
  const merged = campaigns.filter(({ status }) => status === 'merged').length;
  // A merge ticks boxes in the checkout's plan.
  useEffect(() => void mutate(), [merged, mutate]);

  const detail = (): ReactNode => {
    if (selection?.kind === 'campaign') return <CampaignView repo={repo} id={selection.id} tab={selection.tab} />;
    if (selection?.kind === 'seed') return <SeedView repo={repo} id={selection.id} />;
    if (selection?.kind === 'ledger') return <LedgerView repo={repo} branch={selection.path} />;
    if (track)
      return <TrackView repo={repo} track={track} campaign={campaigns.find(({ name }) => name === track.name)} />;
    if (error) {
      return (
        <Failed title="The tracks could not be read" error={error}>
          <Button onClick={() => void mutate()}>Try again</Button>
        </Failed>
      );
    }
    if (!tracks) return <Loading text="Looking for tracks…" />;
    return (
      <Empty
        icon={ListChecks}
        title={tracks.length > 0 ? 'Choose a track' : 'No tracks yet'}
        text="A track is a checklist that the agent works through, tests first. Describe what you want, and it will draft one for you to approve."
      >
        <Button look="primary" icon={Plus} onClick={() => runCommand('newTrack')}>
          New track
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
            mode="autodev"
            selected={selection?.kind === 'seed' ? selection.id : undefined}
            onSelect={(id) => select(repo, 'autodev', { kind: 'seed', id })}
          />
          <ListGroup
            title="Tracks"
            action={<Button look="quiet" icon={Plus} aria-label="New track" onClick={() => runCommand('newTrack')} />}
          >
            {tracks?.length === 0 && <p className="px-2 text-soft">None yet.</p>}
            {tracks?.map(({ name, path, tasks, problem }) => {
              const done = tasks.filter((task) => task.done).length;
              const progress = (
                <span className="flex items-center gap-2">
                  <span className="w-12">
                    <Meter value={done / tasks.length} />
                  </span>
                  {done} of {tasks.length} done
                </span>
              );
              return (
                <ListRow
                  key={path}
                  title={name}
                  detail={problem ? 'Cannot be read' : progress}
                  selected={path === track?.path}
                  onClick={() => selectTrack(repo, path)}
                />
              );
            })}
          </ListGroup>
          <CampaignGroup campaigns={campaigns} selection={selection} />
          <LedgerGroup repo={repo} mode="autodev" />
        </Sidebar>
      )}
      <div className="flex min-w-0 flex-1 flex-col">
        <PaneBoundary key={selection && 'id' in selection ? selection.id : track?.path}>{detail()}</PaneBoundary>
      </div>
    </>
  );
}

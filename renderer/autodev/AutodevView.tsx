import { ListChecks, Plus } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import type { Project } from '#shared/api/projects.ts';
import { ModeView, useMode } from '../campaign/ModeView.tsx';
import { runCommand } from '../state/commands.ts';
import { Button } from '../ui/Button.tsx';
import { ListGroup, ListRow } from '../ui/layout.tsx';
import { Meter } from '../ui/marks.tsx';
import { Empty, Failed, Loading } from '../ui/states.tsx';
import { campaignOf, selectTrack, trackTitle, useTracks } from '../state/tracks.ts';
import { TrackView } from './TrackView.tsx';

export default function AutodevView({ project }: { project: Project }): ReactNode {
  const { repo } = project;
  const { data: tracks, error, mutate } = useTracks(repo);
  const view = useMode(repo, 'autodev', tracks?.[0] && { kind: 'track', path: tracks[0].path });
  const { campaigns, selection } = view;
  const track = tracks?.find(({ path }) => selection?.kind === 'track' && path === selection.path);
  const merged = campaigns.filter(({ status }) => status === 'merged').length;
  // A merge ticks boxes in the checkout's plan.
  useEffect(() => void mutate(), [merged, mutate]);

  const detail = (): ReactNode => {
    if (track) return <TrackView repo={repo} track={track} campaign={campaignOf(track, campaigns)} />;
    if (error) return <Failed title="The tracks could not be read" error={error} onRetry={mutate} />;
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

  const list = (
    <ListGroup
      title="Tracks"
      action={<Button look="quiet" icon={Plus} aria-label="New track" onClick={() => runCommand('newTrack')} />}
    >
      {tracks?.length === 0 && <p className="px-2 text-soft">None yet.</p>}
      {tracks?.map((listed) => {
        const { path, tasks, problem } = listed;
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
            title={trackTitle(listed, tracks)}
            detail={problem ? 'Cannot be read' : progress}
            selected={path === track?.path}
            onClick={() => selectTrack(repo, path)}
          />
        );
      })}
    </ListGroup>
  );

  return (
    <ModeView project={project} {...view} list={list}>
      {detail()}
    </ModeView>
  );
}

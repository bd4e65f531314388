import { ListChecks, Plus } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import type { Project } from '#shared/api/projects.ts';
import { needsAttention } from '#shared/ledger/state.ts';
import { statusWords } from '#shared/wording.ts';
import { CampaignView } from '../campaign/CampaignView.tsx';
import { SeedInbox } from '../memory/SeedInbox.tsx';
import { SeedView } from '../memory/SeedView.tsx';
import { useCampaigns, withoutOldRefusals } from '../shell/campaigns.ts';
import { runCommand } from '../shell/commands.ts';
import { Sidebar } from '../shell/Sidebar.tsx';
import { Button } from '../ui/Button.tsx';
import { ListGroup, ListRow } from '../ui/layout.tsx';
import { Meter, StatusMark } from '../ui/marks.tsx';
import { Empty, Failed, Loading, PaneBoundary } from '../ui/states.tsx';
import { formatWhen } from '../ui/use-now.ts';
import { selectCampaign, selectTrack, useSelections, useTracks, type Selection } from './store.ts';
import { TrackView } from './TrackView.tsx';

const page = 30;

export default function AutodevView({ project }: { project: Project }): ReactNode {
  const { repo } = project;
  const { data: tracks, error, mutate } = useTracks(repo);
  const campaigns = withoutOldRefusals(
    useCampaigns((list) => list.campaigns).filter((campaign) => campaign.repo === repo && campaign.mode === 'autodev'),
  );
  const [shown, setShown] = useState(page);
  const pressing = campaigns.find(({ status }) => status === 'running' || needsAttention(status));
  const suggested: Selection | undefined = pressing
    ? { kind: 'campaign', id: pressing.id }
    : tracks?.[0] && { kind: 'track', path: tracks[0].path };
  const selection = useSelections((all) => all[repo]) ?? suggested;
  const track = tracks?.find(({ path }) => selection?.kind === 'track' && path === selection.path);
  const merged = campaigns.filter(({ status }) => status === 'merged').length;
  // A merge ticks boxes in the checkout's plan.
  useEffect(() => void mutate(), [merged, mutate]);

  const detail = (): ReactNode => {
    if (selection?.kind === 'campaign') return <CampaignView repo={repo} id={selection.id} tab={selection.tab} />;
    if (selection?.kind === 'seed') return <SeedView repo={repo} id={selection.id} />;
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
            onSelect={(id) => useSelections.setState({ [repo]: { kind: 'seed', id } })}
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
          {campaigns.length > 0 && (
            <ListGroup title="Campaigns">
              {campaigns.slice(0, shown).map(({ id, name, status, started_at }) => (
                <ListRow
                  key={id}
                  mark={<StatusMark status={status} />}
                  title={name}
                  detail={`${statusWords[status]} · ${formatWhen(started_at)}`}
                  selected={selection?.kind === 'campaign' && selection.id === id}
                  onClick={() => selectCampaign(repo, id)}
                />
              ))}
              {campaigns.length > shown && (
                <Button look="quiet" onClick={() => setShown(shown + page * 3)}>
                  Show older
                </Button>
              )}
            </ListGroup>
          )}
        </Sidebar>
      )}
      <div className="flex min-w-0 flex-1 flex-col">
        <PaneBoundary key={selection?.kind === 'track' ? selection.path : selection?.id}>{detail()}</PaneBoundary>
      </div>
    </>
  );
}

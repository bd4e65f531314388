import { useState, type ReactNode } from 'react';
import { BelayError, toProblem } from '#shared/errors.ts';
import { isUnfinished } from '#shared/ledger/state.ts';
import { plural } from '#shared/text.ts';
import { openTasks, type TrackListing } from '#shared/schemas/track.ts';
import { api } from '../api/client.ts';
import { watchForLeaving } from '../state/address.ts';
import { useNightSetup } from '../state/setup.ts';
import { useCampaigns } from '../state/campaigns.ts';
import { goTo } from '../state/shell.ts';
import { Chip } from '../ui/marks.tsx';
import { Modal } from '../ui/Modal.tsx';
import { useAction } from '../ui/use-action.ts';
import { trackTitle, useTracks } from '../state/tracks.ts';

interface StartableTrack extends TrackListing {
  title: string;
  /** A campaign has done its tasks already, and their boxes stay open until that is merged. */
  awaitsReview: boolean;
}

/** The tracks with work for the agent and no campaign in the way. */
export function useStartableTracks(repo: string): StartableTrack[] {
  const { data: tracks = [] } = useTracks(repo);
  const campaigns = useCampaigns((list) => list.campaigns).filter((it) => it.repo === repo);
  return tracks.flatMap((track) => {
    const statuses = campaigns.filter(({ plan }) => plan === track.path).map(({ status }) => status);
    if (openTasks(track.tasks).length === 0 || statuses.some(isUnfinished)) return [];
    return { ...track, title: trackTitle(track, tracks), awaitsReview: statuses.includes('ready') };
  });
}

export function StartSeveral({
  repo,
  first,
  onClose,
}: {
  repo: string;
  first: string;
  onClose: () => void;
}): ReactNode {
  // Copied when the dialog opens, so that tracks do not vanish from the list as they start.
  const [tracks] = useState(useStartableTracks(repo));
  const [chosen, setChosen] = useState(tracks.filter(({ path, awaitsReview }) => path === first && !awaitsReview));
  const { data: night } = useNightSetup();
  const action = useAction();
  const start = async (): Promise<void> => {
    const stayed = watchForLeaving();
    for (const [index, { title: name, path }] of chosen.entries()) {
      await api.campaigns.start({ repo, track: path }).catch((error: unknown) => {
        const { code, message } = toProblem(error);
        setChosen(chosen.slice(index));
        throw new BelayError(
          code,
          `${name} could not start${index > 0 ? ', though those before it did' : ''}. ${message}`,
        );
      });
    }
    if (stayed()) goTo('morning');
  };
  return (
    <Modal
      title="Start several tracks"
      submit={`Start ${plural(chosen.length, 'track')}`}
      disabled={chosen.length === 0}
      action={action}
      onSubmit={start}
      onClose={onClose}
    >
      <p className="text-soft">
        They start in the order that you tick them{night && `, ${night.parallel} at a time`}. Each gets its own branch
        from the same base, so none sees another’s work.
      </p>
      <ul className="card divide-y">
        {tracks.map((track) => (
          <li key={track.path}>
            <label className="flex items-center gap-2.5 px-3.5 py-2">
              <input
                type="checkbox"
                checked={chosen.includes(track)}
                disabled={action.busy}
                onChange={({ target }) =>
                  setChosen(target.checked ? [...chosen, track] : chosen.filter((it) => it !== track))
                }
              />
              <span className="min-w-0 flex-1 truncate font-medium">{track.title}</span>
              {track.awaitsReview && <Chip>Already waiting for your review</Chip>}
              <span className="text-soft">{plural(openTasks(track.tasks).length, 'task')}</span>
              <span className="w-6 text-right tabular-nums">{chosen.indexOf(track) + 1 || ''}</span>
            </label>
          </li>
        ))}
      </ul>
    </Modal>
  );
}

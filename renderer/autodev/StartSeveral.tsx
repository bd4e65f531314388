import { useState, type ReactNode } from 'react';
import { BelayError, toProblem } from '#shared/errors.ts';
import { isUnfinished } from '#shared/ledger/state.ts';
import { plural } from '#shared/text.ts';
import { openTasks, type TrackListing } from '#shared/schemas/track.ts';
import { api } from '../api/client.ts';
import { useNightSetup } from '../state/setup.ts';
import { useCampaigns } from '../state/campaigns.ts';
import { goTo } from '../state/shell.ts';
import { Modal } from '../ui/Modal.tsx';
import { useAction } from '../ui/use-action.ts';
import { useTracks } from '../state/tracks.ts';

/** The tracks with work for the agent and no campaign in the way. */
export function useStartableTracks(repo: string): TrackListing[] {
  const { data: tracks = [] } = useTracks(repo);
  const taken = useCampaigns((list) => list.campaigns).filter(
    (it) => it.repo === repo && it.mode === 'autodev' && isUnfinished(it.status),
  );
  return tracks.filter(({ name, tasks }) => openTasks(tasks).length > 0 && !taken.some((it) => it.name === name));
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
  const [chosen, setChosen] = useState(tracks.filter(({ path }) => path === first));
  const { data: night } = useNightSetup();
  const action = useAction();
  const start = async (): Promise<void> => {
    for (const [index, { name, path }] of chosen.entries()) {
      await api.campaigns.start({ repo, track: path }).catch((error: unknown) => {
        const { code, message } = toProblem(error);
        setChosen(chosen.slice(index));
        throw new BelayError(
          code,
          `${name} could not start${index > 0 ? ', though those before it did' : ''}. ${message}`,
        );
      });
    }
    goTo('morning');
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
              <span className="min-w-0 flex-1 truncate font-medium">{track.name}</span>
              <span className="text-soft">{plural(openTasks(track.tasks).length, 'task')}</span>
              <span className="w-6 text-right tabular-nums">{chosen.indexOf(track) + 1 || ''}</span>
            </label>
          </li>
        ))}
      </ul>
    </Modal>
  );
}

import type { ReactNode } from 'react';
import { findLane } from '#shared/ledger/lane.ts';
import { plural } from '#shared/text.ts';
import { laneActivity, laneSubject } from '#shared/wording/lanes.ts';
import type { LiveCampaign } from '../state/live-campaign.ts';
import { ToneMark } from '../ui/marks.tsx';

interface Props {
  campaign: LiveCampaign;
  chosen: number;
  onChoose: (lane: number) => void;
}

/** What each lane is doing. Choosing one shows its agent in the feed. */
export function LaneList({ campaign: { state, summary }, chosen, onChoose }: Props): ReactNode {
  const isRunning = summary.status === 'running';
  const count = Math.max(state.lanes.length, isRunning ? (state.settings.lanes ?? 1) : 1);
  if (count === 1) return null;
  return (
    <ul
      aria-label="Lanes"
      className="grid max-h-40 shrink-0 grid-cols-[repeat(auto-fill,minmax(9rem,1fr))] gap-1 overflow-y-auto border-b px-3 py-2"
    >
      {Array.from({ length: count }, (_, id) => {
        const lane = findLane(state, id);
        const subject = laneSubject(lane);
        const failures = subject ? lane.failcount.red + lane.failcount.green : 0;
        const activity = isRunning ? laneActivity(lane) : subject ? 'Left off' : 'Idle';
        return (
          <li key={id} className="min-w-0">
            <button
              type="button"
              aria-pressed={id === chosen}
              onClick={() => onChoose(id)}
              className="flex w-full gap-2 rounded-md px-2 py-1 text-left hover:bg-hover aria-pressed:bg-hover"
            >
              <ToneMark tone={activity !== 'Idle' && isRunning ? 'working' : 'plain'} />
              <span className="min-w-0">
                <span className="block truncate">
                  <span className="font-medium">Lane {id + 1}</span>
                  {subject && ` · ${subject}`}
                </span>
                <span className="block truncate text-xs text-soft">
                  {activity}
                  {failures > 0 && ` · ${plural(failures, 'failure')}`}
                </span>
              </span>
            </button>
          </li>
        );
      })}
    </ul>
  );
}

import type { ReactNode } from 'react';
import type { Activity } from '#shared/ledger/activity.ts';
import { formatDuration } from '#shared/text.ts';

/** A line for each lane that is at work. */
export function Activities({ running, now }: { running: Activity[]; now: number }): ReactNode {
  return running.map(({ lane, text, command, since }) => (
    <span key={lane} className="line-clamp-3 text-xs wrap-anywhere md:line-clamp-1">
      <span className="text-accent">{text}</span>
      <span className="text-soft tabular-nums">
        , for {formatDuration(now - Date.parse(since))}
        {command && (
          <>
            : <code>{command}</code>
          </>
        )}
      </span>
    </span>
  ));
}

import type { LaneState } from '#shared/ledger/state.ts';
import { failcountSignal } from '#shared/policy/failcount.ts';
import { plural } from '#shared/text.ts';
import type { Ending } from '../reports/progress.ts';

/** The ending for a lane whose failcount has reached a threshold. */
export function stuck({ settings, lane: { failcount, workedMs } }: LaneState): Ending | undefined {
  const signal = failcountSignal(failcount, settings.failcount, workedMs);
  if (!signal) return undefined;
  const reason = {
    red_phase: `The red step failed ${plural(failcount.red, 'time')}.`,
    green_phase: `The green step failed ${plural(failcount.green, 'time')} without getting closer.`,
    no_progress: `The agent worked for ${plural(settings.failcount.no_progress_minutes, 'minute')} without passing a gate.`,
  }[signal];
  return { status: 'gave_up', signal, reason };
}

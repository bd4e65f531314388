import type { AgentFailure } from '#main/runtime/agents/failure.ts';
import type { Settings } from '#shared/schemas/settings.ts';

type Kind = AgentFailure['kind'];

/** The seconds before each retry. For a limit or an outage, the last is repeated until the longest wait is over. */
const waits: Record<Kind, number[]> = {
  login: [],
  billing: [],
  unpriced: [],
  process: [0.2, 1],
  runaway: [0.2, 1, 5],
  cut_short: [0.2, 1],
  repetition: [0.2],
  // A fresh conversation is shorter, and may go differently.
  context: [0.2],
  malformed: [0.2, 1],
  provider: [2, 10, 30],
  outage: [2, 10, 30, 60, 120, 300],
  rate_limit: [5, 30, 120, 300, 900],
};

// A provider's clock may run a little behind this one.
const afterResetMs = 1000;

/** An unbroken run of failures of one kind. */
export interface Streak {
  count: number;
  /** When it began, on the campaign's clock, which leaves out sleep. */
  sinceMs: number;
}

export interface WaitInputs {
  settings: Settings;
  now: number;
  elapsedMs: number;
  hoursLeftMs: number;
}

/** How long to leave an agent before trying it again. Null when it is not worth waiting for. */
export function waitAfter(failure: AgentFailure, streak: Streak, inputs: WaitInputs): number | null {
  const { kind, retryAt = 0 } = failure;
  const { settings, now, elapsedMs, hoursLeftMs } = inputs;
  const isTemporary = kind === 'rate_limit' || kind === 'outage';
  const seconds = waits[kind][streak.count] ?? (isTemporary ? waits[kind].at(-1) : undefined);
  if (seconds === undefined) return null;
  if (!isTemporary) return seconds * 1000;
  const minutes =
    settings.limits.wait_minutes ?? (kind === 'outage' ? settings.failcount.no_progress_minutes : Infinity);
  const longestMs = Math.min(hoursLeftMs, minutes * 60_000 - (elapsedMs - streak.sinceMs));
  const untilReset = retryAt > now ? retryAt - now + afterResetMs : 0;
  // A reset time that has proved wrong once is no reason to ask ever faster.
  const wait = untilReset > 0 && streak.count === 0 ? untilReset : Math.max(untilReset, seconds * 1000);
  return wait < longestMs ? wait : null;
}

import { z } from 'zod';

// `now` is the agent's total working time in milliseconds, so sleep, quota waits and Belay's own commands never count.

export const failcountSchema = z.object({
  red: z.number(),
  green: z.number(),
  /** The most tests that passed in any failed green of the current task. */
  bestPassing: z.number().nullable(),
  progressAt: z.number(),
});
export type Failcount = z.infer<typeof failcountSchema>;

export interface Thresholds {
  red_phase_threshold: number;
  green_phase_threshold: number;
  no_progress_minutes: number;
}

export type FailcountSignal = 'red_phase' | 'green_phase' | 'no_progress';

export function freshFailcount(now: number): Failcount {
  return { red: 0, green: 0, bestPassing: null, progressAt: now };
}

export function redFailed(state: Failcount): Failcount {
  return { ...state, red: state.red + 1 };
}

/** `passing` is null when the step failed before its gate, which sets no mark for a later attempt to beat. */
export function greenFailed(state: Failcount, passing: number | null, now: number): Failcount {
  const improved = passing !== null && state.bestPassing !== null && passing > state.bestPassing;
  if (improved) return { ...state, bestPassing: passing, progressAt: now };
  return { ...state, green: state.green + 1, bestPassing: state.bestPassing ?? passing };
}

export function greenPassed(now: number): Failcount {
  return freshFailcount(now);
}

export function progressed(state: Failcount, now: number): Failcount {
  return { ...state, progressAt: now };
}

export function taskFinished(state: Failcount, now: number): Failcount {
  return { ...state, bestPassing: null, progressAt: now };
}

export function resumed(state: Failcount, after: 'interruption' | 'giving_up', now: number): Failcount {
  return after === 'giving_up' ? freshFailcount(now) : state;
}

export function timeLeft(state: Failcount, thresholds: Thresholds, now: number): number {
  return Math.max(0, thresholds.no_progress_minutes * 60_000 - (now - state.progressAt));
}

export function failcountSignal(state: Failcount, thresholds: Thresholds, now: number): FailcountSignal | null {
  if (state.red >= thresholds.red_phase_threshold) return 'red_phase';
  if (state.green >= thresholds.green_phase_threshold) return 'green_phase';
  return timeLeft(state, thresholds, now) === 0 ? 'no_progress' : null;
}

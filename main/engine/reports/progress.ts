import type { Advice } from '#shared/advice.ts';
import type { Signal } from '#shared/ledger/rows.ts';

/** `panel` and `button` go with `reason`. */
export interface Ending extends Omit<Advice, 'message'> {
  status: 'ready' | 'gave_up' | 'stopped';
  signal: Signal | null;
  reason: string;
  /** The lane that it came about in, unless that is the first. */
  lane?: number;
  /** The parked task that it is about. */
  task?: string;
}

/** What a report needs to know of a mode's work. */
export interface Progress {
  completed: { id: string; commit: string | null; summary: string }[];
  current: { id: string; title: string; step: string } | null;
  failures: { task: string | null; step: string; reason: string; output: string; failing: number | null }[];
  /** Replaces the advice to split the task, for work that is not made of tasks. */
  recommend?: (ending: Ending) => Recommendation;
}

export interface Recommendation {
  verdict: 'Track too complex' | 'Spec needs a clearer plan' | 'External dependency missing' | 'Review carefully';
  evidence: string;
  advice: string;
}

import type { Signal } from '#shared/ledger/rows.ts';

export interface Ending {
  status: 'ready' | 'gave_up' | 'stopped';
  signal: Signal | null;
  reason: string;
}

/** What a report needs to know of a mode's work. */
export interface Progress {
  completed: { id: string; commit: string | null; summary: string }[];
  current: { id: string; title: string; step: string } | null;
  failures: { task: string | null; step: string; reason: string; output: string; failing: number | null }[];
}

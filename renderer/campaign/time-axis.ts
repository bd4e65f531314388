import type { TimelineEntry } from '#shared/ledger/timeline.ts';

/** The most of the width that one standstill takes, as a share of the time at work. */
const longestStandstill = 0.15;

export interface TimeAxis {
  from: number;
  to: number;
  /** From 0 to 1. */
  place: (time: number) => number;
  shortened: boolean;
}

/** A weekend's wait for a person is drawn short, or it would squeeze the night's work into a line. */
export function timeAxis(entries: TimelineEntry[]): TimeAxis {
  const spans = entries.flatMap((entry) => entry.spans).toSorted((a, b) => a.from - b.from);
  const from = spans[0]?.from ?? 0;
  const to = spans.reduce((last, span) => Math.max(last, span.to), from);
  const gaps: { from: number; ms: number }[] = [];
  let reached = from;
  for (const span of [...spans.filter(({ kind }) => kind !== 'waiting'), { from: to, to }]) {
    if (span.from > reached) gaps.push({ from: reached, ms: span.from - reached });
    reached = Math.max(reached, span.to);
  }
  const workedMs = gaps.reduce((left, { ms }) => left - ms, to - from);
  const most = Math.max(60_000, workedMs * longestStandstill);
  const long = gaps.filter(({ ms }) => ms > most);
  const drawn = (time: number): number =>
    long.reduce((at, gap) => at - Math.min(gap.ms, Math.max(0, time - gap.from)) * (1 - most / gap.ms), time - from);
  const width = drawn(to) || 1;
  return { from, to, place: (time) => drawn(time) / width, shortened: long.length > 0 };
}

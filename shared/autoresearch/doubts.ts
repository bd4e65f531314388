import type { CampaignState } from '../ledger/state.ts';
import type { Doubt } from '../proof/doubts.ts';
import { doubtsOf } from '../proof/opinion.ts';
import type { Research } from './defaults.ts';
import { formatScore } from './format.ts';
import { kept, type Experiment, type Measurement, type ResearchState } from './state.ts';

interface Sides {
  before: Measurement[];
  after: Measurement[];
}
type Suspicion = 'sign' | 'clock' | 'tenfold';

/** A smaller saving is lost in the time that a sandbox takes to start. */
const smallestSavingMs = 100;
const timeUnits: [RegExp, number][] = [
  [/^(ns|nsec|nanos?|nanosecond)s?$/, 1e-6],
  [/^([uµμ]s|usec|micros?|microsecond)s?$/, 1e-3],
  [/^(ms|msec|millis?|millisecond)s?$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(mins?|minutes?)$/, 60_000],
];

/** Why the gain cannot be taken at its word. `task` is an experiment's number, or empty for the research as a whole. */
export function researchDoubts({ research, head }: CampaignState): (Doubt & { task: string })[] {
  const { spec, measurements } = research;
  // A result from before measurements were timed stays as it was given.
  if (!spec || measurements.every(({ took_ms }) => took_ms === undefined)) return [];
  const keeps = kept(research);
  const raised = new Set<Suspicion>();
  const own = keeps.flatMap((experiment) => {
    const found = suspicions(sidesOf(research, experiment), spec, isCleared(experiment));
    for (const kind of found.keys()) raised.add(kind);
    const doubts = [...[...found.values()].map(scoreDoubt), ...opinionDoubts(experiment)];
    return doubts.map((doubt) => ({ ...doubt, task: experiment.id }));
  });
  const final = measurements.filter(({ purpose }) => purpose === 'final');
  const after = final.filter(({ side, tree }) => side === 'candidate' && tree === head.tree);
  const before = final.filter(({ side }) => side === 'incumbent').slice(-after.length);
  const whole = [...suspicions({ before, after }, spec, keeps.every(isCleared))].filter(([kind]) => !raised.has(kind));
  return [...own, ...whole.map(([, text]) => ({ ...scoreDoubt(text), task: '' }))];
}

export function doubtsOn(state: CampaignState, experiment: string): Doubt[] {
  return researchDoubts(state).filter(({ task }) => task === experiment);
}

export const changesSign = (before: number, after: number): boolean => Math.sign(before) * Math.sign(after) < 0;

const scoreDoubt = (text: string): Doubt => ({ kind: 'score', text });

const isCleared = ({ opinion }: Experiment): boolean => !!opinion && doubtsOf(opinion).length === 0;

function opinionDoubts({ opinion }: Experiment): Doubt[] {
  return doubtsOf(opinion).map((doubt) => ({
    ...doubt,
    kind: 'finding',
    text: doubt.kind === 'finding' ? doubt.text : `This does not hold: ${doubt.text}`,
  }));
}

/** A keep's pairs. Under the greedy rule there are none, and its one score stands against the incumbent's. */
function sidesOf({ measurements }: ResearchState, { id, judged, incumbentTree }: Experiment): Sides {
  // With lanes, the incumbent may be the keep of an experiment with a higher number.
  const sofar = measurements.filter(
    ({ experiment, purpose }) =>
      (experiment <= Number(id) || purpose === 'screening') && purpose !== 'final' && purpose !== 'holdout',
  );
  const of = (wanted: string | null | undefined): Measurement[] => {
    const all = sofar.filter(({ tree }) => tree === wanted);
    const paired = all.filter(({ experiment, purpose }) => experiment === Number(id) && purpose === 'pair');
    return paired.length > 0 ? paired : all;
  };
  return { before: of(incumbentTree), after: of(judged?.tree) };
}

function suspicions(sides: Sides, spec: Research, cleared: boolean): Map<Suspicion, string> {
  const found = new Map<Suspicion, string>();
  if (sides.before.length === 0 || sides.after.length === 0) return found;
  const [from, to] = [scoreOf(sides.before), scoreOf(sides.after)];
  const change = `${spec.metric} went from ${formatScore(from)} to ${formatScore(to)}`;
  const sizes = [Math.abs(from), Math.abs(to)];
  const better = spec.direction === 'lower' ? to < from : to > from;
  if (changesSign(from, to)) found.set('sign', `The score changed sign: ${change}.`);
  else if (better && !cleared && Math.max(...sizes) >= 10 * Math.min(...sizes))
    found.set('tenfold', `No second opinion has cleared a gain of tenfold or more: ${change}.`);
  const clock = clockContradiction(sides, spec);
  if (clock) found.set('clock', `Belay's own clock contradicts the reported time: ${change}, but ${clock}.`);
  return found;
}

/**
 * A time that is a large part of the whole run cannot fall while the run takes as long as before. One that is a small
 * part says nothing, since many benchmarks repeat their work for a fixed time.
 */
function clockContradiction({ before, after }: Sides, { metric, direction }: Research): string | null {
  const scale = msPerUnit(after[0]?.unit || metric);
  const [slow, quick] = [timesOf(before), timesOf(after)];
  if (!scale || direction !== 'lower' || slow.length === 0 || quick.length === 0) return null;
  const [reportedMs, runMs] = [scoreOf(before) * scale, median(slow)];
  const savedMs = reportedMs - scoreOf(after) * scale;
  // Processor time on several cores can be longer than the run.
  const expectedMs = savedMs * Math.min(1, runMs / reportedMs);
  if (savedMs < smallestSavingMs || expectedMs < runMs / 4) return null;
  // The quickest run, so that a busy machine raises no doubt.
  return runMs - Math.min(...quick) < expectedMs / 4
    ? `the command took ${Math.round(runMs)} ms before and ${Math.round(median(quick))} ms after`
    : null;
}

/** From a unit, or from a name such as `build_seconds` or `wallMs`. */
function msPerUnit(name: string): number | undefined {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase();
  if (/\/|(?<![a-z])per(?![a-z])/.test(words)) return undefined;
  const scales = words.split(/\P{L}+/u).map((word) => timeUnits.find(([spelling]) => spelling.test(word))?.[1]);
  return scales.findLast((scale) => scale !== undefined);
}

const timesOf = (runs: Measurement[]): number[] => runs.flatMap(({ took_ms }) => took_ms ?? []);

const scoreOf = (runs: Measurement[]): number => median(runs.map(({ value }) => value));

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? 0) + (sorted[sorted.length >> 1] ?? 0)) / 2;
}

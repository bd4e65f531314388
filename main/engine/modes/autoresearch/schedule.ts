import type { Research } from '#shared/autoresearch/defaults.ts';
import type { Measurement } from '#shared/autoresearch/state.ts';
import {
  decide,
  firstSide,
  levelOf,
  noiseSamples,
  riskPerNight,
  staleAfter,
  type Readings,
  type Pair,
  type Test,
} from './statistics.ts';

// Which measurement comes next, from those taken so far. It is pure, so a resume goes on in the middle of a pair.

export type Order = Omit<Measurement, 'value' | 'seed'>;
export type Rule = Pick<Research, 'direction' | 'repeats' | 'experiments'>;

export interface Contest {
  experiment: number;
  /** Trees. */
  incumbent: string;
  candidate: string;
}

/** Turns a score into one where higher is better, and back. */
export function signed(value: number, { direction }: Pick<Rule, 'direction'>): number {
  return direction === 'higher' ? value : 0 - value;
}

/** Each experiment has an equal share of the night's risk. One that is tried against a second incumbent has less then. */
export function testOf({ repeats, experiments }: Rule, round = 1): Test {
  return { mostPairs: repeats, risk: riskPerNight / experiments / round ** 2 };
}

/** Whether a score may stand for its tree when `except` is compared with that. */
function isHistory({ purpose, experiment }: Measurement, rule: Rule, except?: number): boolean {
  return purpose === 'noise' || (experiment !== except && purpose === (rule.repeats === 1 ? 'screening' : 'pair'));
}

/** A tree's scores in the groups that they were taken in, leaving out one experiment's own pairs. */
export function historyOf(taken: readonly Measurement[], tree: string, rule: Rule, except?: number): number[][] {
  const groups = new Map<string, number[]>();
  let count = 0;
  for (const it of taken) {
    if (it.tree !== tree || !isHistory(it, rule, except)) continue;
    // Several lanes may share out the first scores of a new incumbent.
    const occasion = count++ < noiseSamples && it.purpose === 'noise' ? '' : `${it.purpose} ${it.experiment}`;
    const key = `${occasion} ${it.slurm?.job}`;
    groups.set(key, [...(groups.get(key) ?? []), signed(it.value, rule)]);
  }
  return [...groups.values()];
}

/** A measurement of the incumbent alone, while too little is known of it. */
export function noiseOrder(taken: readonly Measurement[], tree: string, experiment: number, rule: Rule): Order | null {
  const known = taken.filter((it) => it.tree === tree && isHistory(it, rule, experiment)).length;
  return known < (rule.repeats === 1 ? 1 : noiseSamples)
    ? { purpose: 'noise', side: 'incumbent', tree, experiment }
    : null;
}

/** The incumbent's scores on the node that took `screening`, and whether they are enough to hold it against. */
function yardstickOf(
  taken: readonly Measurement[],
  screening: Measurement,
  { incumbent, experiment }: Contest,
  rule: Rule,
): { scores: number[]; enough: boolean } {
  const there = taken.filter((it) => it.slurm?.node === screening.slurm?.node);
  const counts = (it: Measurement): boolean => it.tree === incumbent && isHistory(it, rule, experiment);
  const scores = there.filter(counts).map(({ value }) => signed(value, rule));
  if (rule.repeats === 1) return { scores, enough: scores.length > 0 };
  const since = there.slice(there.findLastIndex(counts), there.indexOf(screening));
  return { scores, enough: scores.length >= 2 && since.filter((it) => it.purpose === 'screening').length < staleAfter };
}

/** The measurements of a contest's pairs in order, of which the last may still lack its other half. */
function sidesOf(taken: readonly Measurement[], purpose: Order['purpose'], contest: Contest): Measurement[] {
  const sides: Measurement[] = [];
  for (const it of taken) {
    if (it.purpose !== purpose || it.experiment !== contest.experiment) continue;
    // Slurm may take an allocation away between the halves of a pair, and the next may be on a faster node.
    const first = sides.length % 2 === 1 ? sides.at(-1) : undefined;
    if (first && (first.slurm?.job !== it.slurm?.job || first.side === it.side)) sides.pop();
    sides.push(it);
  }
  // A repaired experiment, or a new best, starts its pairs again.
  const outdated = sides.findLastIndex(({ side, tree }) => tree !== contest[side]);
  return sides.slice(2 * Math.ceil((outdated + 1) / 2));
}

export function pairsOf(
  taken: readonly Measurement[],
  purpose: Order['purpose'],
  contest: Contest,
  rule: Rule,
): Pair[] {
  const own = sidesOf(taken, purpose, contest);
  const scores = (side: Order['side']): number[] =>
    own.flatMap((it) => (it.side === side ? signed(it.value, rule) : []));
  const incumbents = scores('incumbent');
  return scores('candidate').flatMap((candidate, index) => {
    const incumbent = incumbents[index];
    return incumbent === undefined ? [] : { candidate, incumbent };
  });
}

export function pairOrder(taken: readonly Measurement[], purpose: Order['purpose'], contest: Contest): Order {
  const sides = sidesOf(taken, purpose, contest);
  const other = sides.at(-1)?.side === 'candidate' ? 'incumbent' : 'candidate';
  const side = sides.length % 2 === 1 ? other : firstSide(sides.length / 2);
  return { purpose, side, tree: contest[side], experiment: contest.experiment };
}

function screeningOf(taken: readonly Measurement[], contest: Contest): Measurement | undefined {
  return taken.findLast(
    ({ purpose, experiment, tree }) =>
      purpose === 'screening' && experiment === contest.experiment && tree === contest.candidate,
  );
}

export function evidenceOf(taken: readonly Measurement[], contest: Contest, rule: Rule): Readings | null {
  const screening = screeningOf(taken, contest);
  if (!screening) return null;
  return {
    history: historyOf(taken, contest.incumbent, rule, contest.experiment),
    level: levelOf([yardstickOf(taken, screening, contest, rule).scores]),
    screening: signed(screening.value, rule),
    pairs: pairsOf(taken, 'pair', contest, rule),
  };
}

/** The next measurement of an experiment, or its fate once that is settled. */
export function nextInContest(taken: readonly Measurement[], contest: Contest, rule: Rule): Order | 'keep' | 'discard' {
  const { experiment, incumbent, candidate } = contest;
  const screen: Order = { purpose: 'screening', side: 'candidate', tree: candidate, experiment };
  const screening = screeningOf(taken, contest);
  const evidence = evidenceOf(taken, contest, rule);
  if (!screening || !evidence) return noiseOrder(taken, incumbent, experiment, rule) ?? screen;
  const own = taken.filter((it) => it.experiment === experiment);
  const begun = sidesOf(own, 'pair', contest).length;
  if (begun === 0 && !yardstickOf(taken, screening, contest, rule).enough)
    return own.at(-1)?.slurm?.node === screening.slurm?.node
      ? { purpose: 'noise', side: 'incumbent', tree: incumbent, experiment }
      : screen;
  // Another lane's scores can move the verdict at any time, and a pair that has begun is finished.
  if (begun % 2 === 1 && rule.repeats > 1) return pairOrder(taken, 'pair', contest);
  const rounds = new Set(own.flatMap((it) => (it.purpose === 'pair' && it.side === 'candidate' ? it.tree : [])));
  const decision = decide(evidence, testOf(rule, rounds.add(candidate).size));
  return decision === 'measure_again' ? pairOrder(taken, 'pair', contest) : decision;
}

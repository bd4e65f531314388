import type { Research } from '#shared/autoresearch/defaults.ts';
import type { Measurement } from '#shared/autoresearch/state.ts';
import { decide, nextSide, noiseSamples, staleAfter, type Readings, type Pair } from './statistics.ts';

// Which measurement comes next, from those taken so far. It is pure, so a resume goes on in the middle of a pair.

export type Order = Omit<Measurement, 'value' | 'seed'>;
export type Rule = Pick<Research, 'direction' | 'repeats'>;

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

/** A tree's scores in the groups that they were taken in, leaving out one experiment's own pairs. */
export function historyOf(taken: readonly Measurement[], tree: string, rule: Rule, except?: number): number[][] {
  const groups = new Map<string, number[]>();
  for (const { tree: measured, purpose, experiment, value } of taken) {
    const counts =
      purpose === 'noise' || (experiment !== except && purpose === (rule.repeats === 1 ? 'screening' : 'pair'));
    const key = `${purpose} ${experiment}`;
    if (counts && measured === tree) groups.set(key, [...(groups.get(key) ?? []), signed(value, rule)]);
  }
  return [...groups.values()];
}

/** A measurement of the incumbent alone, while too little is known of it, or what is known has grown old. */
export function noiseOrder(taken: readonly Measurement[], tree: string, experiment: number, rule: Rule): Order | null {
  const order: Order = { purpose: 'noise', side: 'incumbent', tree, experiment };
  const known = historyOf(taken, tree, rule, experiment).flat().length;
  if (rule.repeats === 1) return known === 0 ? order : null;
  if (known < noiseSamples) return order;
  const own = taken.filter((it) => it.tree === tree && it.purpose !== 'screening');
  const fresh = own.filter((it) => it.experiment === experiment).length;
  const last = own.findLast((it) => it.experiment !== experiment)?.experiment ?? experiment;
  // Two, since one alone says nothing of the noise.
  return experiment - last > staleAfter && fresh < 2 ? order : null;
}

function sidesOf(taken: readonly Measurement[], purpose: Order['purpose'], contest: Contest): Measurement[] {
  const own = taken.filter((it) => it.purpose === purpose && it.experiment === contest.experiment);
  // A repaired experiment, or a new best, starts its pairs again.
  const outdated = own.findLastIndex(({ side, tree }) => tree !== contest[side]);
  return own.slice(2 * Math.ceil((outdated + 1) / 2));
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
  const side = nextSide(sidesOf(taken, purpose, contest).length);
  return { purpose, side, tree: contest[side], experiment: contest.experiment };
}

export function evidenceOf(taken: readonly Measurement[], contest: Contest, rule: Rule): Readings | null {
  const screening = taken.findLast(
    ({ purpose, experiment, tree }) =>
      purpose === 'screening' && experiment === contest.experiment && tree === contest.candidate,
  );
  if (!screening) return null;
  return {
    history: historyOf(taken, contest.incumbent, rule, contest.experiment),
    screening: signed(screening.value, rule),
    pairs: pairsOf(taken, 'pair', contest, rule),
  };
}

/** The next measurement of an experiment, or its fate once that is settled. */
export function nextInContest(taken: readonly Measurement[], contest: Contest, rule: Rule): Order | 'keep' | 'discard' {
  const { experiment, incumbent, candidate } = contest;
  const evidence = evidenceOf(taken, contest, rule);
  if (!evidence)
    return (
      noiseOrder(taken, incumbent, experiment, rule) ?? {
        purpose: 'screening',
        side: 'candidate',
        tree: candidate,
        experiment,
      }
    );
  const decision = decide(evidence, rule.repeats);
  return decision === 'measure_again' ? pairOrder(taken, 'pair', contest) : decision;
}

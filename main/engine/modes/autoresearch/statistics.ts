import jStat from 'jstat';

// The rule that tells a gain from noise. Every score here is signed so that higher is better.

/** One measurement of the experiment, and one of the incumbent taken beside it. */
export interface Pair {
  candidate: number;
  incumbent: number;
}

export interface Readings {
  /** The incumbent's earlier scores, oldest first, in groups that were taken close together. */
  history: number[][];
  /** Where the incumbent stands now, on the machine that took the experiment's first score. */
  level: number;
  /** The experiment's first score. It only earns the pairs, and is left out of the test, since it was picked for being good. */
  screening: number;
  pairs: Pair[];
}

export interface Test {
  /** The setting `repeats`. At 1, any better score is kept. */
  mostPairs: number;
  /** The chance that it may take of keeping an experiment that gains nothing. */
  risk: number;
}

export type Decision = 'keep' | 'discard' | 'measure_again';

/** How many scores an incumbent needs before its noise counts as known. */
export const noiseSamples = 5;
/** A drifting machine makes an incumbent's scores stale, so it is measured again after this many experiments without. */
export const staleAfter = 3;
/** The chance that a whole night of fruitless experiments keeps one. */
export const riskPerNight = 0.01;

// Chosen on the simulations in `npm run bench`, which hold them to the night's risk.
const screeningDeviations = 0.5;
/** A look takes this share of the risk. The looks overlap, and few fruitless experiments get as far as the first. */
const riskShareOfLook = 0.5;
/** Pairs go on while they gain one deviation each, less this many in all. */
const graceDeviations = 1.3;
const levelSamples = 4;
const fewestPairs = 3;

/** From the differences between successive scores of a group, so that drift is not taken for noise. */
export function noiseOf(groups: readonly (readonly number[])[]): { deviation: number; freedom: number } {
  let [squares, count, freedom] = [0, 0, 0];
  for (const group of groups) {
    const steps = group.slice(1).map((score, index) => score - (group[index] ?? score));
    squares += jStat.sumsqrd(steps);
    count += steps.length;
    // Neighbouring differences share a score, so each after the first is worth about two thirds of a free one.
    freedom += (2 * steps.length ** 2) / Math.max(1, 3 * steps.length - 1);
  }
  return { deviation: count > 0 ? Math.sqrt(squares / (2 * count)) : 0, freedom };
}

/** Where the incumbent stands now. */
export function levelOf(history: readonly number[][]): number {
  const recent = history.flat().slice(-levelSamples);
  const [first = Number.NaN] = recent;
  // Counted from one of them, so that equal scores give exactly that score.
  return first + jStat.mean(recent.map((score) => score - first));
}

export function decide({ history, level, screening, pairs }: Readings, { mostPairs, risk }: Test): Decision {
  const lead = screening - level;
  if (mostPairs === 1) return lead > 0 ? 'keep' : 'discard';
  const past = noiseOf(history);
  if (pairs.length === 0) return lead > screeningDeviations * past.deviation ? 'measure_again' : 'discard';

  const gains = gainsOf(pairs);
  // Of one score, where a gain holds two. Whatever moved both sides of a pair alike is not in it.
  const own = deviationOf(gains) / Math.SQRT2;
  const freedom = past.freedom + pairs.length - 1;
  const pooled = Math.sqrt((past.freedom * past.deviation ** 2 + (pairs.length - 1) * own ** 2) / (freedom || 1));
  const gain = jStat.mean(gains);
  // A calm past must not vouch for pairs that hold an outlier, or for an experiment that is noisy itself.
  const deviation = Math.max(pooled, own);
  const enough = pairs.length >= Math.min(fewestPairs, mostPairs);
  if (enough && gain > margin(deviation, freedom, pairs.length, risk)) return 'keep';
  const hopeless = gain <= (1 - graceDeviations / pairs.length) * pooled;
  return hopeless || pairs.length >= mostPairs ? 'discard' : 'measure_again';
}

function gainsOf(pairs: readonly Pair[]): number[] {
  return pairs.map(({ candidate, incumbent }) => candidate - incumbent);
}

function deviationOf(values: readonly number[]): number {
  // The mean of equal numbers can miss them by a rounding error, which is not noise.
  return new Set(values).size > 1 ? Math.sqrt(jStat.sumsqerr(values) / (values.length - 1)) : 0;
}

function margin(deviation: number, freedom: number, pairs: number, risk: number): number {
  return jStat.studentt.inv(1 - risk * riskShareOfLook, freedom) * deviation * Math.sqrt(2 / pairs);
}

/** The true gain that is kept about four times in five. */
export function smallestGain(history: readonly number[][], { mostPairs, risk }: Test): number {
  const { deviation, freedom } = noiseOf(history);
  if (mostPairs === 1 || deviation === 0) return 0;
  const luck = jStat.normal.inv(0.8, 0, deviation * Math.sqrt(2 / mostPairs));
  return margin(deviation, freedom + mostPairs - 1, mostPairs, risk) + luck;
}

/** The mean gain over pairs, with its 95% confidence interval. It needs two pairs or more. */
export function gainInterval(pairs: readonly Pair[]): { gain: number; low: number; high: number } {
  const gains = gainsOf(pairs);
  const gain = jStat.mean(gains);
  const reach = (jStat.studentt.inv(0.975, pairs.length - 1) * deviationOf(gains)) / Math.sqrt(pairs.length);
  return { gain, low: gain - reach, high: gain + reach };
}

/** Which side opens a pair. That flips with each, so that a steady drift favours neither. */
export function firstSide(pairsTaken: number): keyof Pair {
  return pairsTaken % 2 === 0 ? 'incumbent' : 'candidate';
}

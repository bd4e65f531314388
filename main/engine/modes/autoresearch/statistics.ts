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
  /** The experiment's first score. It only earns the pairs, and is left out of the test, since it was picked for being good. */
  screening: number;
  pairs: Pair[];
}

export type Decision = 'keep' | 'discard' | 'measure_again';

/** How many scores an incumbent needs before its noise counts as known. */
export const noiseSamples = 5;
/** A drifting machine makes an incumbent's scores stale, so it is measured again after this many experiments without. */
export const staleAfter = 8;

// Chosen on the simulations in `npm run bench`, so that 50 fruitless experiments together keep less than one in twenty times.
const screeningDeviations = 0.9;
const riskPerLook = 0.002;
const hopelessDeviations = 0.8;
const fewestPairs = 3;

/** Measured within each group, so that drift between them is not taken for noise. */
export function noiseOf(groups: readonly (readonly number[])[]): { deviation: number; freedom: number } {
  const freedom = groups.reduce((sum, group) => sum + Math.max(0, group.length - 1), 0);
  // The mean of equal numbers can miss them by a rounding error, which is not noise.
  const varied = groups.filter((group) => new Set(group).size > 1);
  const squares = varied.reduce((sum, group) => sum + jStat.sumsqerr(group), 0);
  return { deviation: freedom > 0 ? Math.sqrt(squares / freedom) : 0, freedom };
}

/** Where the incumbent stands now. */
export function levelOf(history: readonly number[][]): number {
  return jStat.median(history.flat().slice(-noiseSamples));
}

/** `mostPairs` is the setting `repeats`. At 1, any better score is kept. */
export function decide({ history, screening, pairs }: Readings, mostPairs: number): Decision {
  const lead = screening - levelOf(history);
  if (mostPairs === 1) return lead > 0 ? 'keep' : 'discard';
  if (pairs.length === 0) return lead > screeningDeviations * noiseOf(history).deviation ? 'measure_again' : 'discard';

  const sides = [pairs.map(({ candidate }) => candidate), pairs.map(({ incumbent }) => incumbent)];
  const gains = pairs.map(({ candidate, incumbent }) => candidate - incumbent);
  const pooled = noiseOf([...history, ...sides]);
  // A calm past must not vouch for pairs that hold an outlier, or for an experiment that is noisy itself.
  const deviation = Math.max(pooled.deviation, noiseOf(sides).deviation);
  const gain = jStat.mean(gains);
  const enough = pairs.length >= Math.min(fewestPairs, mostPairs);
  if (enough && gain > margin(deviation, pooled.freedom, pairs.length)) return 'keep';
  const hopeless = gain <= (pairs.length === 1 ? 0 : hopelessDeviations * pooled.deviation);
  return hopeless || pairs.length >= mostPairs ? 'discard' : 'measure_again';
}

function margin(deviation: number, freedom: number, pairs: number): number {
  return jStat.studentt.inv(1 - riskPerLook, freedom) * deviation * Math.sqrt(2 / pairs);
}

/** The true gain that is kept about four times in five. */
export function smallestGain(history: readonly number[][], mostPairs: number): number {
  const { deviation, freedom } = noiseOf(history);
  if (mostPairs === 1) return 0;
  const luck = jStat.normal.inv(0.8, 0, deviation * Math.sqrt(2 / mostPairs));
  return deviation === 0 ? 0 : margin(deviation, freedom + 2 * (mostPairs - 1), mostPairs) + luck;
}

/** The mean gain over pairs, with its 95% confidence interval. It needs two pairs or more. */
export function gainInterval(pairs: readonly Pair[]): { gain: number; low: number; high: number } {
  const gains = pairs.map(({ candidate, incumbent }) => candidate - incumbent);
  const { deviation, freedom } = noiseOf([gains]);
  const gain = jStat.mean(gains);
  const reach = (jStat.studentt.inv(0.975, freedom) * deviation) / Math.sqrt(pairs.length);
  return { gain, low: gain - reach, high: gain + reach };
}

/** Which side is measured next. The order flips with each pair, so that a steady drift favours neither. */
export function nextSide(taken: number): keyof Pair {
  return taken % 4 === 0 || taken % 4 === 3 ? 'incumbent' : 'candidate';
}

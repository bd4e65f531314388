import type { CampaignState } from '../ledger/state.ts';
import { plural } from '../text.ts';
import type { Comparison, ExperimentVerdict, Outlook } from '../autoresearch/rows.ts';
import type { ResearchSpec } from '../autoresearch/spec.ts';
import { changesSign, researchDoubts } from '../autoresearch/doubts.ts';
import { formatScore } from '../autoresearch/format.ts';
import { kept } from '../autoresearch/state.ts';
import type { Doubt } from '../proof/doubts.ts';

export { formatScore };

export const verdictWords: Record<ExperimentVerdict, string> = {
  keep: 'Kept',
  discard: 'Discarded',
  crash: 'Crashed',
  refused: 'Refused',
};

export function shareOf(amount: number, whole: number): string {
  return `${formatScore(Math.abs((amount / whole) * 100), 3)}%`;
}

function withShare(amount: number, whole: number): string {
  return `${formatScore(amount, 3)}${whole === 0 ? '' : ` (${shareOf(amount, whole)})`}`;
}

export function outlookWords({ level, deviation, smallestGain, fit }: Outlook, metric: string): string {
  const noise =
    smallestGain === null
      ? 'Its noise is not measured, so keeps will be unconfirmed.'
      : deviation === 0
        ? 'It showed no noise, so any gain can be detected.'
        : `Its noise is ± ${withShare(deviation, level)}, so the smallest gain that can be detected is about ${withShare(smallestGain, level)}.`;
  return `The baseline's ${metric} is ${formatScore(level)}. ${noise} There is time for about ${plural(fit, 'experiment')}.`;
}

export function isConfirmed({ low }: Comparison): boolean {
  return low > 0;
}

export function comparisonWords(comparison: Comparison, { metric }: Pick<ResearchSpec, 'metric'>): string {
  const { baseline, best, gain, low, high, pairs } = comparison;
  const change = `${gain < 0 ? 'a loss' : 'a gain'} of ${withShare(Math.abs(gain), baseline)}`;
  const interval = `The 95% confidence interval of the gain is ${formatScore(low, 3)} to ${formatScore(high, 3)}, over ${plural(pairs, 'pair')}.`;
  return `${metric} went from ${formatScore(baseline)} to ${formatScore(best)}, ${change}. ${interval}`;
}

export function verdictTally(experiments: readonly { verdict: ExperimentVerdict | null }[]): string {
  const counts = Object.entries(verdictWords).flatMap(([verdict, word]) => {
    const count = experiments.filter((experiment) => experiment.verdict === verdict).length;
    return count > 0 ? `${count} ${word.toLowerCase()}` : [];
  });
  return counts.join(', ') || 'no results yet';
}

/** How an experiment did against the incumbent. `deviation` is null under the greedy rule, which does not learn the noise. */
export function contestWords({
  keep,
  gain,
  deviation,
}: {
  keep: boolean;
  gain: number;
  deviation: number | null;
}): string {
  if (deviation === null)
    return keep ? 'better in a single run, and so unconfirmed' : `${gain < 0 ? 'worse' : 'no better'} in a single run`;
  const noise = `the noise (± ${formatScore(deviation, 2)})`;
  if (gain < 0) return `worse, ${-gain > 2 * deviation ? 'by more than' : 'though within'} ${noise}`;
  return `${keep ? 'a gain that stands' : 'no gain that stands'} clear of ${noise}`;
}

/** What the last comparison comes to. It is undefined if it could not be made. */
export function finalWords(comparison: Comparison | undefined, inDoubt: boolean): string {
  if (!comparison) return 'No proven gain: the last comparison could not be measured';
  if (isConfirmed(comparison)) return inDoubt ? 'A gain in doubt' : 'A proven gain';
  if (comparison.high < 0) return 'Worse than the baseline';
  return comparison.gain < 0 ? 'No proven gain, and worse within the noise' : 'No proven gain';
}

export function holdoutConfirms(comparison: Comparison): boolean {
  return isConfirmed(comparison) && !changesSign(comparison.baseline, comparison.best);
}

/** The same for the holdout. It cannot settle a doubt, since it runs the same code. */
export function holdoutWords(comparison: Comparison | undefined, inDoubt: boolean): string {
  if (!comparison) return 'Not confirmed: the holdout could not be measured';
  if (holdoutConfirms(comparison)) return inDoubt ? 'The holdout scored better too' : 'The holdout confirmed it';
  if (isConfirmed(comparison)) return 'The holdout did not confirm it, since its score changed sign';
  if (comparison.high < 0) return 'On the holdout it was worse than the baseline';
  return `The holdout did not confirm it${comparison.gain < 0 ? ', and was worse within the noise' : ''}`;
}

export function doubtWords({ kind, text, path, line }: Doubt): string {
  const place = path ? ` (${path}${line ? `:${line}` : ''})` : '';
  return kind === 'finding' ? `From the second opinion, a model's${place}: ${text.replace(/\s+/g, ' ')}` : text;
}

/** The result in one line, for where the whole comparison would not fit. */
export function closingHeadline(state: CampaignState): string {
  const { verdicts, research } = state;
  if (kept(research).length === 0) return 'No proven gain.';
  const inDoubt = researchDoubts(state).length > 0;
  const comparison = verdicts['final-comparison']?.facts.comparison;
  const scores = comparison
    ? `: ${research.spec?.metric} went from ${formatScore(comparison.baseline, 4)} to ${formatScore(comparison.best, 4)}`
    : '';
  const holdout = verdicts.holdout ? ` ${holdoutWords(verdicts.holdout.facts.comparison, inDoubt)}.` : '';
  return `${finalWords(comparison, inDoubt)}${scores}.${holdout}`;
}

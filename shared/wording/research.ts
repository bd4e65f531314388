import type { CampaignState } from '../ledger/state.ts';
import { plural } from '../text.ts';
import type { Comparison, ExperimentVerdict, Outlook } from '../autoresearch/rows.ts';
import type { ResearchSpec } from '../autoresearch/spec.ts';

export const verdictWords: Record<ExperimentVerdict, string> = {
  keep: 'Kept',
  discard: 'Discarded',
  crash: 'Crashed',
  refused: 'Refused',
};

/** Enough digits to tell two scores apart, and no more. */
export function formatScore(value: number, digits = 5): string {
  return String(Math.abs(value) >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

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

/** The result in one line, for where the whole comparison would not fit. */
export function closingHeadline({ verdicts, research }: CampaignState): string {
  const comparison = verdicts['final-comparison']?.facts.comparison;
  if (!comparison || !isConfirmed(comparison)) return 'No proven gain.';
  const holdout =
    verdicts.holdout &&
    (verdicts.holdout.verdict === 'pass' ? ' The holdout confirmed it.' : ' The holdout did not confirm it.');
  return `A proven gain: ${research.spec?.metric} went from ${formatScore(comparison.baseline, 4)} to ${formatScore(comparison.best, 4)}.${holdout ?? ''}`;
}

import { Gauge } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Outlook } from '#shared/autoresearch/rows.ts';
import { formatScore, shareOf } from '#shared/wording/research.ts';
import { Button } from '../ui/Button.tsx';
import { ToneMark } from '../ui/marks.tsx';
import { Alert } from '../ui/states.tsx';
import type { TrialRun } from './store.ts';

export function OutlookFigures({ outlook, metric }: { outlook: Outlook; metric: string }): ReactNode {
  const { level, deviation, smallestGain, fit } = outlook;
  const ofBaseline = (amount: number): string => (level === 0 ? metric : `${shareOf(amount, level)} of the baseline`);
  const figures = [
    ['Baseline', formatScore(level, 4), metric],
    smallestGain === null
      ? ['Noise', 'Unknown', 'one run each']
      : ['Noise', `± ${formatScore(deviation, 2)}`, ofBaseline(deviation)],
    smallestGain
      ? ['Detectable gain', formatScore(smallestGain, 2), ofBaseline(smallestGain)]
      : ['Detectable gain', 'Any', smallestGain === null ? 'unconfirmed' : 'there is no noise'],
    ['Fit in the night', `About ${fit.toLocaleString('en')}`, 'experiments'],
  ];
  return (
    <dl aria-label="What a night can show" className="card grid grid-cols-4 divide-x">
      {figures.map(([term, value, note]) => (
        <div key={term} className="min-w-0 px-3 py-2">
          <dt className="truncate text-xs text-soft">{term}</dt>
          <dd className="truncate text-title font-semibold tabular-nums">{value}</dd>
          <dd className="truncate text-xs text-soft">{note}</dd>
        </div>
      ))}
    </dl>
  );
}

export function TrialPanel({
  trial,
  metric,
  disabled,
}: {
  trial: TrialRun;
  metric: string;
  disabled?: boolean;
}): ReactNode {
  const { result, busy, problem, progress, start } = trial;
  return (
    <div className="space-y-2">
      {result && !busy && <OutlookFigures outlook={result} metric={metric} />}
      {result?.warnings.map((warning) => (
        <p key={warning} className="flex gap-2">
          <ToneMark tone="warning" /> {warning}
        </p>
      ))}
      <div className="flex items-center gap-3">
        <Button icon={Gauge} busy={busy} disabled={disabled} onClick={start}>
          {result ? 'Measure again' : 'Try the measurement'}
        </Button>
        <p role="status" className="min-w-0 truncate text-xs text-soft">
          {busy
            ? progress
            : result
              ? `Scores: ${result.values.map((value) => formatScore(value, 4)).join(', ')}`
              : 'It runs in the sandbox, on your last commit, and shows the noise.'}
        </p>
      </div>
      <Alert problem={problem} />
    </div>
  );
}

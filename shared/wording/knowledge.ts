import type { KnowledgeCard, Result, Source } from '../schemas/knowledge.ts';

export const sourceWords: Record<Source, string> = {
  agent: 'The agent’s word',
  ledger: 'From the ledger',
  person: 'Written by a person',
};

export function provenance({ source, edited }: Pick<KnowledgeCard, 'source' | 'edited'>): string {
  return sourceWords[source] + (edited && source !== 'person' ? ', edited' : '');
}

/** A result as the catalog, the window and a briefing all put it. */
export function resultWords({
  metric,
  direction,
  baseline,
  best,
  interval,
}: Result): Record<'metric' | 'baseline' | 'best' | 'change' | 'interval', string> {
  const figure = (value: number, options?: Intl.NumberFormatOptions): string =>
    value.toLocaleString('en', { maximumSignificantDigits: 6, ...options });
  const signed = { signDisplay: 'exceptZero', maximumSignificantDigits: 3 } as const;
  const share =
    baseline === 0 ? '' : ` (${figure((best - baseline) / Math.abs(baseline), { ...signed, style: 'percent' })})`;
  return {
    metric: `${metric}, ${direction} is better`,
    baseline: figure(baseline),
    best: figure(best),
    change: figure(best - baseline, signed) + share,
    interval: interval?.map((end) => figure(end, signed)).join(' to ') ?? 'unconfirmed',
  };
}

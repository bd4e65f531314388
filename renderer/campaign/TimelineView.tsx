import { ChartGantt } from 'lucide-react';
import type { ReactNode } from 'react';
import { isGoingOn, spanKinds, totalOf, type SpanKind, type TimelineEntry } from '#shared/ledger/timeline.ts';
import { capitalize, formatDuration } from '#shared/text.ts';
import { shortSpend, spendWords, titleOfWork } from '#shared/wording/campaign.ts';
import type { LiveCampaign } from '../state/live-campaign.ts';
import { formatWhen } from '../ui/format-when.ts';
import { Page, Section } from '../ui/layout.tsx';
import { Empty } from '../ui/states.tsx';
import { useNow } from '../ui/use-now.ts';
import { timeAxis, type TimeAxis } from './time-axis.ts';

// Waiting is hatched, so that the three differ by more than colour.
const fills: Record<SpanKind, string> = { agent: 'bg-accent', gates: 'bg-soft/60', waiting: 'hatched' };

const percent = (share: number): string => `${share * 100}%`;
const when = (time: number): string => formatWhen(new Date(time).toISOString());

function Entry({ entry, name, axis }: { entry: TimelineEntry; name: string; axis: TimeAxis }): ReactNode {
  const { title, spans, spend } = entry;
  const figures = spanKinds
    .filter((kind) => entry[`${kind}_ms`] > 0)
    .map((kind) => `${capitalize(kind)} ${formatDuration(entry[`${kind}_ms`])}`);
  return (
    <li className="space-y-1 px-3.5 py-2 [contain-intrinsic-size:auto_3.25rem] [content-visibility:auto]">
      <div className="flex flex-wrap items-baseline justify-between gap-x-4">
        <p className="min-w-0 flex-1 basis-48 wrap-anywhere md:truncate">
          <span className="font-medium">{title}</span> <span className="text-soft">{name}</span>
        </p>
        <p className="text-xs text-soft tabular-nums">{[...figures, shortSpend(spend)].filter(Boolean).join(' · ')}</p>
      </div>
      <div aria-hidden className="relative h-2.5 overflow-hidden rounded-sm bg-side">
        {spans.map(({ kind, what, from, to }, index) => (
          <span
            key={index}
            title={`${capitalize(what)}: ${formatDuration(to - from)}, from ${when(from)}`}
            className={`absolute inset-y-0 min-w-0.5 ${fills[kind]}`}
            style={{ left: percent(axis.place(from)), width: percent(axis.place(to) - axis.place(from)) }}
          />
        ))}
      </div>
    </li>
  );
}

export default function TimelineView({
  campaign: { summary, state, timeline },
}: {
  campaign: LiveCampaign;
}): ReactNode {
  const goingOn = isGoingOn(summary.status);
  const now = useNow(goingOn);
  const entries = timeline.entries(goingOn ? now : undefined);
  if (entries.length === 0)
    return <Empty icon={ChartGantt} title="Nothing has run yet" text="Each task’s time and spend will be here." />;
  const total = totalOf(entries);
  const axis = timeAxis(entries);
  return (
    <Page>
      <dl aria-label="Totals" className="card grid grid-cols-[repeat(auto-fit,minmax(7rem,1fr))] gap-3 p-3.5">
        {spanKinds.map((kind) => (
          <div key={kind}>
            <dt className="flex items-center gap-1.5 text-xs text-soft">
              <span aria-hidden className={`size-2.5 rounded-xs ${fills[kind]}`} /> {capitalize(kind)}
            </dt>
            <dd className="font-semibold tabular-nums">{formatDuration(total[`${kind}_ms`])}</dd>
          </div>
        ))}
        <div>
          <dt className="text-xs text-soft">Spend</dt>
          <dd className="font-semibold tabular-nums">{spendWords(total.spend)}</dd>
        </div>
      </dl>
      <Section title="Where the time and the money went">
        <p className="flex justify-between gap-3 px-3.5 text-xs text-soft tabular-nums">
          <span>{when(axis.from)}</span> <span>{when(axis.to)}</span>
        </p>
        <ol className="card divide-y">
          {entries.map((entry) => (
            <Entry key={entry.title} entry={entry} name={titleOfWork(summary, entry)} axis={axis} />
          ))}
        </ol>
        <p className="text-xs text-soft empty:hidden">
          {axis.shortened && 'Long waits are drawn shorter than they were. '}
          {state.lanes.length > 1 && 'Lanes work at the same time, so the totals can exceed the time on the clock.'}
        </p>
      </Section>
    </Page>
  );
}

import { useLayoutEffect, useRef, useState, type ReactNode } from 'react';
import { layOutChart, markShapes, type PointKind } from '#shared/autoresearch/chart.ts';
import { formatScore, verdictWords } from '#shared/wording/research.ts';
import type { CampaignState } from '#shared/ledger/state.ts';

const colours: Record<PointKind, string> = {
  keep: 'text-good',
  discard: 'text-soft',
  open: 'text-accent',
  incumbent: 'text-accent',
  crash: 'text-bad',
  refused: 'text-warn',
};

const kindWords: Record<PointKind, string> = { ...verdictWords, open: 'In progress', incumbent: 'Incumbent' };

function Shape({ kind }: { kind: PointKind }): ReactNode {
  return (
    <path
      d={markShapes[kind]}
      strokeWidth={1.5}
      className={`stroke-current ${colours[kind]} ${kind === 'keep' ? 'fill-current' : 'fill-page'}`}
    />
  );
}

/** The chart's own symbol, so that a list and the chart read alike. */
export function VerdictMark({ kind }: { kind: PointKind }): ReactNode {
  return (
    <svg role="img" aria-label={kindWords[kind]} viewBox="-8 -8 16 16" className="mt-0.75 size-3.5 shrink-0 self-start">
      <Shape kind={kind} />
    </svg>
  );
}

interface Props {
  state: CampaignState;
  chosen?: string | null;
  onChoose?: (id: string) => void;
  className: string;
}

/** Every measurement, and the incumbent with its noise. */
export function Chart({ state: { research, verdicts }, chosen, onChoose, className }: Props): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState({ width: 600, height: 200 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setSize(entry.contentRect));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  const chart = layOutChart(research, verdicts.noise?.facts.outlook, size.width, size.height);
  const { plot } = chart;
  const { metric = '', direction = '' } = research.spec ?? {};
  const describe = (id: string, kind: PointKind): string => {
    const { hypothesis, judged } = research.experiments.find((it) => it.id === id) ?? {};
    const score = typeof judged?.value === 'number' ? `, ${metric} ${formatScore(judged.value)}` : '';
    return `Experiment ${id}: ${kindWords[kind].toLowerCase()}${score}. ${hypothesis}`;
  };
  return (
    <figure aria-label="Measurements" className={`flex flex-col ${className}`}>
      <figcaption className="flex items-center gap-x-3 text-xs max-md:flex-wrap whitespace-nowrap text-soft">
        <span className="mr-auto truncate font-medium">
          {metric ? `${metric}, ${direction} is better${chart.isLogarithmic ? ' · log scale' : ''}` : 'Measurements'}
        </span>
        <span className="flex items-center gap-1.5">
          <span className="flex h-2.5 w-4 items-center bg-accent/15">
            <span className="h-0.5 flex-1 bg-accent" />
          </span>
          Incumbent ± 2σ
        </span>
        {(Object.keys(verdictWords) as PointKind[]).map((kind) => (
          <span key={kind} className="flex gap-1 leading-5">
            <span aria-hidden className="flex">
              <VerdictMark kind={kind} />
            </span>
            {kindWords[kind]}
          </span>
        ))}
      </figcaption>
      <div ref={frame} className="relative min-h-0 flex-1">
        <svg className="absolute inset-0 size-full fill-soft text-[11px] tabular-nums">
          <g aria-hidden>
            {chart.yTicks.map(({ at, text }) => (
              <g key={text}>
                <path d={`M${plot.left} ${at}H${plot.right}`} className="stroke-line" />
                <text x={plot.left - 8} y={at + 4} textAnchor="end">
                  {text}
                </text>
              </g>
            ))}
            {chart.marks.some(({ y }) => y === chart.laneY) && (
              <text x={plot.left - 8} y={chart.laneY + 4} textAnchor="end">
                no score
              </text>
            )}
            {chart.xTicks.map(({ at, text }) => (
              <text key={text} x={at} y={size.height - 6} textAnchor="middle">
                {text}
              </text>
            ))}
            <path d={chart.band} className="fill-accent/15" />
            <path d={chart.line} strokeWidth={2} className="fill-none stroke-accent" />
          </g>
          {chart.dots.map(({ x, y, kind, id }, index) => (
            <circle
              key={index}
              cx={x}
              cy={y}
              r={2}
              onClick={() => id && onChoose?.(id)}
              className={`fill-current opacity-55 ${colours[kind]} ${id && onChoose ? 'cursor-pointer' : ''}`}
            />
          ))}
          {chart.marks.map(({ id, kind, x, y }) => (
            <g
              key={id}
              transform={`translate(${x} ${y})`}
              role={onChoose ? 'button' : 'img'}
              tabIndex={onChoose && 0}
              aria-label={describe(id, kind)}
              onClick={() => onChoose?.(id)}
              onKeyDown={({ key }) => (key === 'Enter' || key === ' ') && onChoose?.(id)}
              className={onChoose && 'cursor-pointer not-focus-visible:outline-none'}
            >
              <title>{describe(id, kind)}</title>
              <circle r={11} className={id === chosen ? 'fill-accent/15 stroke-accent' : 'fill-transparent'} />
              <Shape kind={kind} />
            </g>
          ))}
        </svg>
        {chart.dots.length === 0 && (
          <p className="absolute inset-0 flex items-center justify-center text-soft">
            Scores appear here once the baseline has been measured.
          </p>
        )}
      </div>
    </figure>
  );
}

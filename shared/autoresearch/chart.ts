import { scaleLinear, scaleLog } from 'd3-scale';
import type { ExperimentVerdict } from './rows.ts';
import type { ResearchState } from './state.ts';
import { formatScore } from '../wording/research.ts';

// The chart's geometry, which the window and the exported picture both draw.

export type PointKind = ExperimentVerdict | 'incumbent' | 'open';

export interface Point {
  x: number;
  y: number;
}

export interface Chart {
  plot: { left: number; right: number; top: number; bottom: number };
  xTicks: { at: number; text: string }[];
  yTicks: { at: number; text: string }[];
  isLogarithmic: boolean;
  /** Every measurement up to the last experiment. */
  dots: (Point & { kind: PointKind; id: string | null })[];
  /** One per experiment: at its score, or in the lane below the plot if it has none. */
  marks: (Point & { kind: PointKind; id: string })[];
  laneY: number;
  /** SVG paths of the incumbent, and of two standard deviations around it. */
  line: string;
  band: string;
}

/** Shapes as well as colours, around the origin. */
export const markShapes: Record<PointKind, string> = {
  keep: 'M0-6.5L6.5 0 0 6.5-6.5 0Z',
  discard: 'M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0',
  open: 'M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0',
  incumbent: 'M-2 0a2 2 0 1 0 4 0a2 2 0 1 0-4 0',
  crash: 'M-4-4L4 4M4-4L-4 4',
  refused: 'M0-5L5 4H-5Z',
};

export interface Standing {
  level: number;
  deviation: number;
}

const fewestColumns = 6;
const logarithmicAbove = 8;

export function layOutChart(
  research: ResearchState,
  baseline: Standing | undefined,
  width: number,
  height: number,
): Chart {
  const { experiments } = research;
  const plot = { left: 52, right: width - 12, top: 12, bottom: height - 46 };
  const measured = research.measurements.filter(({ purpose }) => purpose !== 'final' && purpose !== 'holdout');
  const steps = incumbentSteps(research, baseline);
  const values = [...measured.map(({ value }) => value), ...steps.map(({ level }) => level)];
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const isLogarithmic = least > 0 && most / least > logarithmicAbove;
  const room = (most - least || Math.abs(most) || 1) * 0.12;
  const y = isLogarithmic
    ? scaleLog([least / 1.25, most * 1.25], [plot.bottom, plot.top])
    : scaleLinear(values.length > 0 ? [least - room, most + room] : [0, 1], [plot.bottom, plot.top]);
  y.clamp(true);
  const columns = Math.max(fewestColumns, research.taken);
  const x = scaleLinear([-0.5, columns + 0.5], [plot.left, plot.right]);
  const laneY = plot.bottom + 14;
  const kindOf = (id: number): PointKind => experiments.find((it) => Number(it.id) === id)?.judged?.verdict ?? 'open';
  const edge = (deviations: number): string[] =>
    steps.flatMap(({ level, deviation }, index) => {
      const at = y(Math.max(level + deviations * deviation, isLogarithmic ? Number.MIN_VALUE : -Infinity));
      return [
        `${x(index === 0 ? -0.5 : index)} ${at}`,
        `${x(index === steps.length - 1 ? research.taken + 0.5 : index + 1)} ${at}`,
      ];
    });
  const tickCount = Math.max(2, Math.floor((plot.bottom - plot.top) / 40));
  // A logarithmic scale offers more ticks than fit, and gives no label to the spare ones.
  const labelOf = y.tickFormat(tickCount);
  return {
    plot,
    isLogarithmic,
    laneY,
    xTicks: x
      .ticks(Math.min(columns, Math.floor(width / 50)))
      .filter(Number.isInteger)
      .map((tick) => ({ at: x(tick), text: tick === 0 ? 'base' : String(tick) })),
    yTicks: (values.length > 0 ? y.ticks(tickCount) : [])
      .filter((tick) => labelOf(tick) !== '')
      .map((tick) => ({ at: y(tick), text: formatScore(tick) })),
    dots: measured.map(({ experiment, side, value }) => ({
      // The incumbent was measured in this experiment's turn, and stands just before it.
      x: x(side === 'incumbent' && experiment > 0 ? experiment - 0.25 : experiment),
      y: y(value),
      id: experiment > 0 ? String(experiment) : null,
      kind: side === 'incumbent' ? 'incumbent' : kindOf(experiment),
    })),
    marks: experiments.map(({ id, judged }) => {
      const value = judged
        ? judged.value
        : measured.findLast((it) => it.side === 'candidate' && it.experiment === Number(id))?.value;
      return { id, kind: kindOf(Number(id)), x: x(Number(id)), y: typeof value === 'number' ? y(value) : laneY };
    }),
    line: steps.length > 0 ? `M${edge(0).join('L')}` : '',
    band: steps.length > 0 ? `M${[...edge(2), ...edge(-2).toReversed()].join('L')}Z` : '',
  };
}

/** The incumbent at the start, and after each judged experiment. A step shows a keep, and nothing else. */
function incumbentSteps({ experiments }: ResearchState, baseline: Standing | undefined): Standing[] {
  if (!baseline) return [];
  const judged = experiments.flatMap((experiment) => experiment.judged ?? []).toSorted((a, b) => a.seq - b.seq);
  let { level } = baseline;
  return [
    baseline,
    ...judged.map(({ verdict, value, incumbent }) => {
      if (verdict === 'keep' && value !== null) level = value;
      return { level, deviation: incumbent.deviation };
    }),
  ];
}

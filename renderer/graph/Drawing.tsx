import { Graph, layout } from '@dagrejs/dagre';
import { useId, useMemo, type ReactNode } from 'react';
import { capitalize } from '#shared/text.ts';
import { ToneMark } from '../ui/marks.tsx';
import type { TaskNode } from './graph-nodes.ts';

interface Point {
  x: number;
  y: number;
}
type Shape = Pick<TaskNode, 'needs' | 'assumed' | 'id'>[];

const box = { width: 124, height: 44 };

/** The layout is given positions in place of ids, which are the plan's own text. */
function arrange(shape: Shape): {
  width: number;
  height: number;
  centres: Point[];
  edges: { path: string; assumed: boolean }[];
} {
  const graph = new Graph().setGraph({ nodesep: 10, edgesep: 6, ranksep: 26, marginx: 2, marginy: 2 });
  const positions = new Map(shape.map(({ id }, index) => [id, String(index)]));
  for (const position of positions.values()) graph.setNode(position, { ...box });
  for (const [index, { needs, assumed }] of shape.entries())
    for (const from of needs.flatMap((id) => positions.get(id) ?? [])) graph.setEdge(from, String(index), { assumed });
  layout(graph, { disableOptimalOrderHeuristic: true });
  const { width = 0, height = 0 } = graph.graph();
  const centres: Point[] = shape.map((_, index) => graph.node(String(index)));
  const edges = graph.edges().map((edge) => {
    const { points, assumed } = graph.edge(edge) as { points: Point[]; assumed: boolean };
    const side = (position: string, sign: number): Point => {
      const { x, y } = graph.node(position) as Point;
      return { x, y: y + (sign * box.height) / 2 };
    };
    // The layout puts a point halfway between rows, and one in each row that an edge passes through.
    const passes = points.slice(1, -1).filter((_, index) => index % 2 === 1);
    const stops = passes.flatMap(({ x, y }) => [-1, 1].map((sign) => ({ x, y: y + (sign * box.height) / 2 })));
    return { path: curveThrough([side(edge.v, 1), ...stops, side(edge.w, -1)]), assumed };
  });
  return { width, height, centres, edges };
}

function curveThrough(points: Point[]): string {
  const pieces = points.map(({ x, y }, index) => {
    const from = points[index - 1];
    return from ? `C${from.x} ${(from.y + y) / 2} ${x} ${(from.y + y) / 2} ${x} ${y}` : `M${x} ${y}`;
  });
  return pieces.join('');
}

/** Each task stands below those that it needs. */
export default function Drawing({ nodes }: { nodes: TaskNode[] }): ReactNode {
  const arrow = useId();
  // Only a change of shape moves anything, so a task's progress costs no layout.
  const shape = JSON.stringify(nodes.map(({ id, needs, assumed }) => ({ id, needs, assumed })));
  const { width, height, centres, edges } = useMemo(() => arrange(JSON.parse(shape) as Shape), [shape]);
  return (
    <div className="relative mx-auto" style={{ width, height }}>
      <svg aria-hidden width={width} height={height} className="absolute fill-none stroke-soft/60">
        <marker id={arrow} viewBox="0 0 6 6" refX="6" refY="3" markerWidth="6" markerHeight="6" orient="90">
          <path d="M0 0L6 3L0 6Z" className="fill-soft stroke-none" />
        </marker>
        {edges.map(({ path, assumed }) => (
          <path key={path} d={path} strokeDasharray={assumed ? '3 3' : undefined} markerEnd={`url(#${arrow})`} />
        ))}
      </svg>
      <ul>
        {nodes.map(({ id, title, needs, tone, status }, index) => (
          <li
            key={id}
            title={`${id} ${title}`}
            style={{ ...box, left: centres[index]?.x, top: centres[index]?.y }}
            className={`card absolute flex -translate-1/2 gap-1.5 px-2 py-0.5 text-xs leading-5 ${tone === 'working' ? 'border-accent' : ''}`}
          >
            <ToneMark tone={tone} />
            <span className="min-w-0">
              <span className="block truncate">
                <span className="text-soft tabular-nums">{id}</span> {title}
              </span>
              <span className="block truncate text-soft">{capitalize(status)}</span>
              {needs.length > 0 && <span className="sr-only">Needs {needs.join(', ')}</span>}
            </span>
          </li>
        ))}
      </ul>
    </div>
  );
}

import type { ReactNode } from 'react';
import { limits } from '#shared/limits.ts';
import type { Task } from '#shared/schemas/track.ts';
import { useCampaign, type LiveCampaign } from '../state/live-campaign.ts';
import { Section } from '../ui/layout.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { nodesOfCampaign, nodesOfPlan, type TaskNode } from './graph-nodes.ts';

const Drawing = onDemand(() => import('./Drawing.tsx'));

/** Nothing is drawn while nobody has said what any task needs. */
function TaskGraph({ nodes }: { nodes: TaskNode[] }): ReactNode {
  if (nodes.length < 2 || nodes.every(({ assumed }) => assumed)) return null;
  const firstOpen = nodes.findIndex(({ tone }) => tone !== 'good');
  const start = Math.max(0, Math.min(firstOpen, nodes.length - limits.tasksDrawn));
  const shown = nodes.slice(start, start + limits.tasksDrawn);
  return (
    <Section title="What needs what">
      <div tabIndex={0} className="max-h-96 overflow-auto rounded-lg border bg-side p-3">
        <Drawing nodes={shown} />
      </div>
      {shown.length < nodes.length && (
        <p className="text-xs text-soft">
          Only {shown.length} of the {nodes.length} tasks are drawn.
        </p>
      )}
      {shown.some(({ assumed, needs }) => assumed && needs.length > 0) && (
        <p className="text-xs text-soft">
          A dashed line is only the plan’s order: nobody has said what that task needs.
        </p>
      )}
    </Section>
  );
}

export function CampaignGraph({ campaign: { state, summary } }: { campaign: LiveCampaign }): ReactNode {
  return <TaskGraph nodes={nodesOfCampaign(state, summary.status === 'running')} />;
}

function FollowedGraph({ id }: { id: string }): ReactNode {
  const { campaign } = useCampaign(id);
  return campaign && <CampaignGraph campaign={campaign} />;
}

/** A track's graph: as its campaign has it, if there is one under way, and else as the plan states it. */
export function TrackGraph({ tasks, campaign }: { tasks: Task[]; campaign: string | undefined }): ReactNode {
  return campaign ? <FollowedGraph key={campaign} id={campaign} /> : <TaskGraph nodes={nodesOfPlan(tasks)} />;
}

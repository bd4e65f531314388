import type { ReactNode } from 'react';
import { standings } from '#shared/tasks/standing.ts';
import type { TaskState } from '#shared/tasks/state.ts';
import { capitalize } from '#shared/text.ts';
import { standingWords } from '#shared/wording/lanes.ts';
import { describeStep, describeTurn } from '#shared/wording/narration.ts';
import { describeProof } from '#shared/wording/evidence.ts';
import { setDetails, useDetail } from '../state/address.ts';
import { Disclosure } from '../ui/Disclosure.tsx';
import { ProofMark, ToneMark } from '../ui/marks.tsx';
import { Sentence } from '../ui/states.tsx';
import { TaskEvidence } from '../gates/Evidence.tsx';
import type { LiveCampaign } from '../state/live-campaign.ts';

function stepOf({ state, summary }: LiveCampaign, task: TaskState): string | null {
  const { open, cursor } = state.lanes.find((lane) => lane.cursor?.slice.includes(task.id)) ?? {};
  if (!cursor) return null;
  if (cursor.task !== task.id) return `Judged together with task ${cursor.slice.at(-1)}`;
  if (summary.status !== 'running') return `Left off at ${describeStep(cursor.step)}`;
  if (open?.type === 'gate_started') return `Belay is running the ${open.gate} gate`;
  if (open?.type === 'turn_started' && open.step !== cursor.step) return capitalize(describeTurn(open.step));
  if (cursor.next === 'gate') return `Belay is running the ${cursor.step} gate`;
  if (cursor.next !== 'turn') return 'Saving the work';
  return open?.type === 'paused'
    ? 'Waiting to try the model again'
    : `${capitalize(describeTurn(cursor.step))}${cursor.turns > 0 ? `, attempt ${cursor.turns + 1}` : ''}`;
}

export function TaskList({ campaign }: { campaign: LiveCampaign }): ReactNode {
  const { state, summary } = campaign;
  const opened = useDetail('task');
  if (state.work.tasks.length === 0)
    return <p className="text-soft">There will be tasks once the plan has been drafted.</p>;
  const waits = new Map(standings(state).map((it) => [it.task.id, standingWords(it, state)]));
  return (
    <ol className="space-y-1.5">
      {state.work.tasks.map((task) => {
        const step = stepOf(campaign, task);
        const line = (
          <>
            {task.proof ? (
              <ProofMark task={task} />
            ) : (
              <ToneMark tone={step && summary.status === 'running' ? 'working' : task.stuck ? 'bad' : 'open'} />
            )}
            <span className="min-w-0 wrap-anywhere">
              <span className="text-soft tabular-nums">{task.id}</span> <Sentence text={task.title} />
              <span className={`block text-xs ${step ? 'text-accent' : 'text-soft'}`}>
                {task.proof ? describeProof(task) : (step ?? waits.get(task.id))}
              </span>
            </span>
          </>
        );
        return (
          <li key={task.id}>
            {(task.proof && task.proof !== 'manual') || step || task.stuck ? (
              <Disclosure
                summary={line}
                startOpen={task.id === opened}
                onToggle={(open) => setDetails({ task: open ? task.id : undefined })}
              >
                <TaskEvidence state={state} task={task} />
              </Disclosure>
            ) : (
              <div className="flex gap-2 py-0.5">{line}</div>
            )}
          </li>
        );
      })}
    </ol>
  );
}

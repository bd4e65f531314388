import type { Lane } from '../ledger/lane.ts';
import type { CampaignState } from '../ledger/state.ts';
import type { Standing } from '../tasks/standing.ts';
import { capitalize, listSome } from '../text.ts';
import { describeStep } from './narration.ts';

/** The task or experiment that a lane has in hand, if any. */
export function laneSubject({ cursor, attempt }: Lane): string | null {
  if (cursor) return `Task ${cursor.task}`;
  return attempt.number === undefined ? null : `Experiment ${attempt.number}`;
}

/** What a lane of a running campaign is doing. */
export function laneActivity(lane: Lane): string {
  const { open, cursor, id, opened } = lane;
  if (lane.queued) return `Waiting for Slurm: ${lane.queued.detail}`;
  if (open?.type === 'gate_started') return `${capitalize(open.gate)} gate`;
  if (open?.type === 'turn_started' && (id === 0 || opened)) return capitalize(describeStep(open.step));
  if (open?.type === 'paused') return 'Waiting for the model';
  if (!laneSubject(lane)) return 'Idle';
  if (id > 0 && !opened) return 'Getting a workspace';
  if (cursor?.next === 'commit') return cursor.joining ? 'Joining the branch' : 'Waiting to join';
  return 'Between steps';
}

/** Why an open task is not being worked on. Null for one that is, or that is simply next. */
export function standingWords({ is, task, needs, heldBy }: Standing, { work }: CampaignState): string | null {
  if (is === 'stuck') return `Stuck, and parked. ${task.stuck?.reason ?? ''}`.trim();
  if (is === 'held') {
    const isStuck = work.tasks.some(({ id, stuck }) => id === heldBy && stuck);
    return `Waits for task ${heldBy}, which ${isStuck ? 'is stuck' : 'has a question'}`;
  }
  return is === 'waiting' && (task.needs ?? work.order?.[task.id]) ? `Needs task ${listSome(needs)}` : null;
}

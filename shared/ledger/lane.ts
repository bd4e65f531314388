import { attemptAt, type Attempt } from '../autoresearch/state.ts';
import { freshFailcount, type Failcount } from '../policy/failcount.ts';
import type { Cursor } from '../tasks/rows.ts';
import type { Row } from './rows.ts';
import type { CampaignState } from './state.ts';

export type ActionResult = Row<'turn_ended' | 'turn_skipped' | 'receipt' | 'committed' | 'parked'>;

/** One line of work: a workspace, and the one task or experiment that is under way in it. */
export interface Lane {
  id: number;
  workspace: string;
  /** The work so far, committed or not. */
  tree: string;
  /** The workspace was left holding `tree`, so whatever differs from it now is a person's edit. */
  settled: boolean;
  /** An action that has begun and has no result yet. */
  open: Row<'turn_started' | 'gate_started' | 'commit_intended' | 'paused'> | null;
  /** The last action's result, until the mode has recorded what follows from it. */
  result: ActionResult | null;
  lastTurn: Row<'turn_ended'> | null;
  /** The jobs of a gate that has no receipt yet. On a cluster they outlive their runner. */
  jobs?: { subject: string; ids: string[] };
  /** Why its job is waiting in a cluster's queue, while it is. */
  queued?: Row<'slurm_job'>;
  /** The tool calls that have worked, over all the turns whose agent reports them. */
  toolsUsed?: number;
  failcount: Failcount;
  /** The agent's working time, which is the failcount's clock. */
  workedMs: number;
  /** The task in hand. */
  cursor: Cursor | null;
  /** A merge of the base that the task in hand is to finish. */
  incoming: Row<'tasks_added'>['incoming'];
  /** Set from a person's change to the branch until the next resume: what `tree`, and the workspace's branch, are still on. */
  behind?: { commit: string; workspaceTip: string };
  /** What becomes the campaign's `reference` if the task in hand is finished as it stands. */
  nextReference: CampaignState['reference'];
  /** The experiment in hand. */
  attempt: Attempt;
}

export function newLane(id: number, workspace: string, tree: string): Lane {
  return {
    id,
    workspace,
    tree,
    settled: false,
    open: null,
    result: null,
    lastTurn: null,
    failcount: freshFailcount(0),
    workedMs: 0,
    cursor: null,
    incoming: undefined,
    nextReference: null,
    attempt: attemptAt('hypothesize'),
  };
}

/** A row that names no lane belongs to the first. Another lane begins with its first row, at the branch's tip. */
export function laneOf({ lanes, head }: CampaignState, { lane: id = 0 }: Row): Lane {
  const known = lanes.find((lane) => lane.id === id);
  if (known) return known;
  const lane = newLane(id, '', head.tree);
  lanes.push(lane);
  return lane;
}

/** Whether a turn or a person had the workspace's files last. Otherwise a gate may have been rearranging them. */
export function filesAreWork({ open, settled }: Lane): boolean {
  return open?.type === 'turn_started' || settled;
}

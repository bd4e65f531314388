import type { AgentRecord } from '../agents/rows.ts';
import { attemptAt, type Attempt } from '../autoresearch/state.ts';
import { freshFailcount, type Failcount } from '../policy/failcount.ts';
import type { Cursor } from '../tasks/rows.ts';
import type { Row } from './rows.ts';
import type { CampaignState } from './state.ts';

export type ActionResult = Row<'turn_ended' | 'turn_skipped' | 'receipt' | 'committed' | 'parked' | 'rebased'>;

/** One line of work: a workspace, and the one task or experiment that is under way in it. */
export interface Lane {
  id: number;
  workspace: string;
  /** The work so far, committed or not. */
  tree: string;
  /** The commit that `tree` was made from, and its test results, while the branch has moved on without this lane. */
  base?: Pick<CampaignState, 'head' | 'reference'>;
  /** When the work in hand was last put on the branch's tip. */
  rebased?: Row<'rebased'>;
  /** A lane other than the first has had its workspace opened by the present runner. */
  opened?: boolean;
  /** The fallback that has taken over in a lane other than the first. */
  agent?: AgentRecord;
  /** Its finished turns have been given the hints up to this row. */
  hintedTo: number;
  /** The workspace was left holding `tree`, so whatever differs from it now is a person's edit. */
  settled: boolean;
  /** An action that has begun and has no result yet. */
  open: Row<'turn_started' | 'gate_started' | 'commit_intended' | 'paused'> | null;
  /** The latest command that a gate began. */
  job?: Row<'job_started'>;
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
  /** Runs that gave no score: the candidate's in this round, and the incumbent's since the last score. */
  misses: Row<'receipt'>[];
}

export function newLane(id: number, workspace: string, tree: string): Lane {
  return {
    id,
    workspace,
    tree,
    hintedTo: 0,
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
    misses: [],
  };
}

/** A row that names no lane belongs to the first. Another lane begins with its first row, at the branch's tip. */
export function laneOf(state: CampaignState, { lane: id = 0 }: Row): Lane {
  const lane = findLane(state, id);
  if (!state.lanes.includes(lane)) state.lanes.push(lane);
  return lane;
}

/** A lane that has no row yet is given as it would begin. */
export function findLane({ lanes, head }: CampaignState, id: number): Lane {
  return lanes.find((lane) => lane.id === id) ?? newLane(id, '', head.tree);
}

/** Whether a turn or a person had the workspace's files last. Otherwise a gate may have been rearranging them. */
export function filesAreWork({ open, settled }: Lane): boolean {
  return (open?.type === 'turn_started' && !isAside(open)) || settled;
}

/** The `order` turn is no part of the work in hand: it leaves the files, the hints and the failcount as they were. */
export function isAside({ step }: { step: string }): boolean {
  return step === 'order';
}

export function isAtWork({ cursor, attempt }: Lane): boolean {
  return cursor !== null || attempt.number !== undefined;
}

/** Whether the branch can move while a lane is at work. */
export function hasLanes({ settings, lanes }: CampaignState): boolean {
  return (settings.lanes ?? 1) > 1 || lanes.length > 1;
}

export function hasHadTurn({ lanes }: CampaignState): boolean {
  return lanes.some(({ lastTurn }) => lastTurn !== null);
}

export function isOwnRow({ id }: Lane, row: Pick<Row, 'lane'>): boolean {
  return (row.lane ?? 0) === id;
}

/** The hints that no lane's finished turn was given. One that only some lanes have had is not among them. */
export function unseenHints({ hints, lanes }: CampaignState): CampaignState['hints'] {
  return hints.filter(({ seq }) => lanes.every(({ hintedTo }) => seq > hintedTo));
}

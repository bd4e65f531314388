import type { Lane } from '../ledger/lane.ts';
import type { Row } from '../ledger/rows.ts';
import { changesCommands, type CampaignState } from '../ledger/state.ts';
import { freshFailcount } from '../policy/failcount.ts';
import type { Evidence } from '../proof/evidence.ts';
import { unmetCriteria } from '../proof/opinion.ts';
import type { Task, Track } from '../schemas/track.ts';
import type { Needs } from './graph.ts';
import type { Cursor, Proof, Stuck } from './rows.ts';

export interface TaskState extends Task {
  origin: 'plan' | Row<'tasks_added'>['origin'];
  proof: Proof | null;
  commit: string | null;
  /** The agent's reason or question, for any proof but `proven`. */
  note: string | null;
  /** The agent's closing words. */
  closing: string | null;
  warnings: string[];
  /** Null for a `proven` or `checked` task only if release 0.1.0's rule gave its proof. A slice's tasks share one. */
  evidence: Evidence | null;
  /** Its unfinished work, which the lane that next takes it goes on from. */
  parked?: { cursor: Cursor; ref: string | null; commit?: string };
  /** It has been given up on until the next resume. `lane` is its lane as it was just then. */
  stuck?: Stuck & { lane: Lane };
  /** Its tests are for tasks that other lanes would take, so it is worked on while they stand idle. */
  alone?: boolean;
}

export interface TasksState {
  goal: string | null;
  track: Track | null;
  /** The tasks that were open when the campaign took them on. */
  tasks: TaskState[];
  /** What the agent says they need. Absent until it has been asked, and null if it gave no usable answer. */
  order?: Needs | null;
  replies: Row<'replied'>[];
  failures: Row<'step_failed'>[];
  blockedInARow: number;
  /** True from resuming after a failed integration until a repair task has been added. */
  mayRepair: boolean;
}

export function noTasks(): TasksState {
  return {
    goal: null,
    track: null,
    tasks: [],

    replies: [],
    failures: [],
    blockedInARow: 0,
    mayRepair: false,
  };
}

function unstarted(task: Task, origin: TaskState['origin']): TaskState {
  return {
    ...task,
    origin,
    proof: task.manual ? 'manual' : null,
    commit: null,
    note: null,
    closing: null,
    warnings: [],
    evidence: null,
  };
}

export function foldTasks(state: CampaignState, lane: Lane, row: Row): void {
  const { work } = state;
  switch (row.type) {
    case 'goal_set':
      work.goal = row.goal;
      break;
    case 'track_set':
      setTrack(state, row.track);
      // A task that goes on has yet to act on its last result, which may be its commit.
      for (const it of state.lanes) if (!it.cursor) it.result = null;
      break;
    case 'ordered':
      work.order = row.needs;
      lane.result = null;
      break;
    case 'task_parked':
      parkTask(work, lane, row);
      break;
    case 'tasks_added':
      work.tasks.push(...row.tasks.map((task) => unstarted(task, row.origin)));
      work.mayRepair = false;
      if (!row.incoming) break;
      lane.incoming = row.incoming;
      lane.tree = row.incoming.tree;
      lane.settled = false;
      break;
    case 'tasks_reopened':
      for (const task of work.tasks.filter(({ id }) => row.tasks.includes(id))) {
        task.proof = null;
        task.note = null;
      }
      break;
    case 'replied':
      work.replies.push(row);
      break;
    case 'step_failed':
    case 'stepped':
    case 'escalated':
      if (row.type === 'step_failed') work.failures.push(row);
      lane.cursor = row.cursor;
      lane.result = null;
      break;
    case 'tasks_finished':
      for (const task of work.tasks.filter(({ id }) => row.tasks.includes(id))) {
        const idle = row.idle?.includes(task.id);
        task.proof = idle ? 'claimed' : row.proof;
        task.commit = idle ? null : row.commit;
        task.note = row.note;
        delete task.parked;
        task.closing = row.closing?.[task.id] ?? null;
        task.evidence = idle ? null : (row.evidence ?? null);
        task.warnings = task.id === row.tasks[0] ? (row.warnings ?? []) : [];
      }
      work.blockedInARow = row.proof === 'blocked' ? work.blockedInARow + 1 : 0;
      lane.cursor = null;
      lane.result = null;
      break;
    case 'resumed':
      foldResume(state, row);
      break;
    default:
  }
}

function parkTask(work: TasksState, lane: Lane, row: Row<'task_parked'>): void {
  const { cursor, result } = lane;
  // A slice is taken up again from its first task.
  const task = work.tasks.find(({ id }) => id === cursor?.slice[0]);
  if (task && cursor && result?.type === 'parked') {
    task.parked = { cursor, ref: result.ref, commit: result.commit };
    if (row.stuck) task.stuck = { ...row.stuck, lane: { ...lane, base: undefined } };
    else task.alone = true;
  }
  lane.cursor = null;
  lane.result = null;
  lane.failcount = freshFailcount(lane.workedMs);
}

function setTrack({ work, lanes }: CampaignState, track: Track): void {
  const finished = new Map(work.tasks.filter((task) => task.proof && !task.manual).map((task) => [task.id, task]));
  const planned = track.tasks.flatMap((task) => finished.get(task.id) ?? (task.done ? [] : unstarted(task, 'plan')));
  const before = work.tasks;
  work.track = track;
  work.tasks = [...planned, ...before.filter((task) => task.origin !== 'plan')];
  const titleIn = (tasks: Task[], id: string): string | undefined => tasks.find((task) => task.id === id)?.title;
  const isIntact = ({ slice }: Cursor): boolean => slice.every((id) => titleIn(before, id) === titleIn(work.tasks, id));
  for (const lane of lanes) if (lane.cursor && !isIntact(lane.cursor)) lane.cursor = null;
  for (const { id, parked } of before) {
    const task = parked && isIntact(parked.cursor) && work.tasks.find((it) => it.id === id);
    if (task) task.parked = parked;
  }
  // The agent's answer was about other tasks.
  if (planned.some(({ id, text, proof }) => !proof && before.find((it) => it.id === id)?.text !== text))
    delete work.order;
}

function foldResume(state: CampaignState, row: Row<'resumed'>): void {
  const { work } = state;
  if (state.signal === 'integration') work.mayRepair = true;
  if (state.status === 'gave_up') {
    // Resuming is how a person answers the questions, so the parked tasks get another go.
    for (const task of work.tasks.filter(({ proof }) => proof === 'blocked')) task.proof = null;
    work.blockedInARow = 0;
    for (const task of work.tasks) delete task.stuck;
    // The chosen agent has the first try again, and then each entry of `escalate`.
    for (const lane of state.lanes) {
      const stays = typeof lane.cursor?.leaving === 'object' && !lane.result;
      lane.cursor &&= {
        ...lane.cursor,
        escalation: undefined,
        halted: undefined,
        ...(stays && { next: 'turn', leaving: undefined }),
      };
    }
  }
  if (!changesCommands(state, row)) return;
  for (const cursor of [...state.lanes.map((it) => it.cursor), ...work.tasks.map(({ parked }) => parked?.cursor)])
    if (cursor?.red) cursor.red.results = null;
}

/** Whether its box in the plan is ticked. */
export function isTicked({ proof, evidence }: Pick<TaskState, 'proof' | 'evidence'>): boolean {
  return (proof === 'proven' || proof === 'checked') && unmetCriteria(evidence?.opinion).length === 0;
}

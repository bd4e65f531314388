import type { Row } from '../ledger/rows.ts';
import { changesCommands, type CampaignState } from '../ledger/state.ts';
import type { Task, Track } from '../track.ts';
import type { Cursor, Proof } from './rows.ts';

export interface TaskState extends Task {
  origin: 'plan' | Row<'tasks_added'>['origin'];
  proof: Proof | null;
  commit: string | null;
  /** The agent's reason or question, for any proof but `proven`. */
  note: string | null;
}

export interface AutodevState {
  goal: string | null;
  track: Track | null;
  /** The tasks that were open when the campaign took them on. */
  tasks: TaskState[];
  cursor: Cursor | null;
  replies: Row<'replied'>[];
  failures: Row<'step_failed'>[];
  blockedInARow: number;
  /** True from resuming after a failed integration until a repair task has been added. */
  mayRepair: boolean;
}

export function emptyAutodev(): AutodevState {
  return {
    goal: null,
    track: null,
    tasks: [],
    cursor: null,
    replies: [],
    failures: [],
    blockedInARow: 0,
    mayRepair: false,
  };
}

function unstarted(task: Task, origin: TaskState['origin']): TaskState {
  return { ...task, origin, proof: task.manual ? 'manual' : null, commit: null, note: null };
}

export function foldAutodev(state: CampaignState, row: Row): void {
  const { autodev } = state;
  switch (row.type) {
    case 'goal_set':
      autodev.goal = row.goal;
      break;
    case 'track_set':
      setTrack(autodev, row.track);
      // A task that goes on has yet to act on its last result, which may be its commit.
      if (!autodev.cursor) state.outcome = null;
      break;
    case 'tasks_added':
      autodev.tasks.push(...row.tasks.map((task) => unstarted(task, row.origin)));
      autodev.mayRepair = false;
      break;
    case 'tasks_reopened':
      for (const task of autodev.tasks.filter(({ id }) => row.tasks.includes(id)))
        Object.assign(task, { proof: null, note: null });
      break;
    case 'replied':
      autodev.replies.push(row);
      break;
    case 'step_failed':
    case 'stepped':
      if (row.type === 'step_failed') autodev.failures.push(row);
      autodev.cursor = row.cursor;
      state.outcome = null;
      break;
    case 'tasks_finished':
      for (const task of autodev.tasks.filter(({ id }) => row.tasks.includes(id))) {
        Object.assign(task, { proof: row.proof, commit: row.commit, note: row.note });
      }
      autodev.blockedInARow = row.proof === 'blocked' ? autodev.blockedInARow + 1 : 0;
      autodev.cursor = null;
      state.outcome = null;
      break;
    case 'resumed':
      foldResume(state, row);
      break;
    default:
  }
}

function setTrack(autodev: AutodevState, track: Track): void {
  const finished = new Map(autodev.tasks.filter((task) => task.proof && !task.manual).map((task) => [task.id, task]));
  const planned = track.tasks.flatMap((task) => finished.get(task.id) ?? (task.done ? [] : unstarted(task, 'plan')));
  const before = autodev.tasks;
  autodev.track = track;
  autodev.tasks = [...planned, ...before.filter((task) => task.origin !== 'plan')];
  const titleIn = (tasks: Task[], id: string): string | undefined => tasks.find((task) => task.id === id)?.title;
  if (autodev.cursor?.slice.some((id) => titleIn(before, id) !== titleIn(autodev.tasks, id))) autodev.cursor = null;
}

function foldResume(state: CampaignState, row: Row<'resumed'>): void {
  const { autodev } = state;
  if (state.signal === 'integration') autodev.mayRepair = true;
  if (state.status === 'gave_up') {
    // Resuming is how a person answers the questions, so the parked tasks get another go.
    for (const task of autodev.tasks.filter(({ proof }) => proof === 'blocked')) task.proof = null;
    autodev.blockedInARow = 0;
  }
  if (changesCommands(state, row) && autodev.cursor?.red) autodev.cursor.red.results = null;
}

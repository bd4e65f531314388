import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isFile } from '#main/system/files/folders.ts';
import { readUserText } from '#main/system/files/user-text.ts';
import type { CampaignFiles } from '#main/system/store/campaign-files.ts';
import { findTrack, listTracks } from '#main/system/tracks/find.ts';
import { readTrack, requireFewEnough } from '#main/system/tracks/read.ts';
import { advise } from '#shared/advice.ts';
import type { RunRequest } from '#shared/api/run-request.ts';
import { BelayError } from '#shared/errors.ts';
import type { Entry } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { nameFromGoal } from '#shared/schemas/handoff.ts';
import { openTasks, type Track } from '#shared/schemas/track.ts';
import type { TaskState } from '#shared/tasks/state.ts';
import { startAfresh } from '#shared/wording/remedies.ts';
import type { Intake } from '../../director/mode.ts';
import { draftedTrack } from './draft.ts';

export async function intake({ repo, folder = '', track: wanted, goal }: RunRequest): Promise<Intake> {
  if ((wanted === undefined) === (goal === undefined))
    throw new BelayError('usage', 'Give either a track or --goal. `belay tracks` lists the tracks.');
  if (goal) return goalIntake(repo, folder, goal);
  const track = await findTrack(repo, wanted ?? '', folder);
  requireWork(track, track.path);
  // A plan that is no longer where a campaign found it has been moved, and is the same track.
  const isThisPlan = (path: string): boolean => path === track.path || !isFile(resolve(repo, path));
  return {
    name: track.name,
    entries: [{ type: 'track_set', track }],
    identity: {
      key: track.path,
      matches: ({ work }) => !!work.track && (work.goal ? work.track.path === track.path : isThisPlan(work.track.path)),
      isTaken: () => false,
    },
  };
}

async function goalIntake(repo: string, folder: string, goal: string): Promise<Intake> {
  return {
    name: nameFromGoal(goal),
    entries: [{ type: 'goal_set', goal }],
    identity: await draftIdentity(repo, folder, goal, ({ work }) => work.goal === goal),
  };
}

/** For work whose plan Belay will add to the repository, under the campaign's name. */
export async function draftIdentity(
  repo: string,
  folder: string,
  key: string,
  isSameWork: (earlier: CampaignState) => boolean,
): Promise<Intake['identity']> {
  const tracks = await listTracks(repo, folder);
  return {
    key,
    // A merged campaign has left its plan in the repository, which a new one must not replace.
    matches: (earlier) => isSameWork(earlier) && earlier.status !== 'merged',
    isTaken: (name) => tracks.some((it) => it.name === name) || existsSync(join(repo, folder, 'specs', name)),
  };
}

function requireWork({ tasks }: Track, path: string): void {
  if (tasks.length === 0)
    throw new BelayError('bad_track', `${path} has no tasks. Write each as a checkbox item: - [ ] Add the thing`);
  if (openTasks(tasks).length === 0) {
    throw new BelayError(
      'bad_track',
      `${path} has no open task for an agent: each one is ticked or manual. Untick or add one.`,
    );
  }
}

/** Resuming a campaign that changed nothing says that there was something to do after all. */
export function refresh(state: CampaignState, files: CampaignFiles, edit?: string): Entry[] {
  const { tasks } = state.work;
  const changedNothing = (state.beforeQueue ?? state).signal === 'no_change';
  const reopened = changedNothing ? tasks.filter(({ proof }) => proof === 'claimed') : [];
  const unchanged = tasks.filter((task) => !reopened.includes(task));
  const reopening: Entry[] =
    reopened.length > 0 ? [{ type: 'tasks_reopened', tasks: reopened.map(({ id }) => id) }] : [];
  return [...reopening, ...rereadPlan(state, unchanged, files, edit)];
}

/** A person may sharpen the plan or the spec between runs, as long as the finished tasks stay as they were. */
function rereadPlan(
  { start, settings, work: { track, goal } }: CampaignState,
  tasks: TaskState[],
  files: CampaignFiles,
  edit: string | undefined,
): Entry[] {
  const open = tasks.filter(({ proof }) => proof === null);
  // Handing a review back is no request to take on whatever has been added to the plan since.
  if (!track || (open.length > 0 && open.every(({ origin }) => origin === 'review' || origin === 'conflict')))
    return [];
  const path = goal ? files.draft : resolve(start.repo, track.path);
  if (edit === undefined && !isFile(path)) return [];
  const shown = edit === undefined ? path : 'The plan';
  const now = goal
    ? draftedTrack(start.name, goal, edit ?? readUserText(path, limits.planBytes, 'bad_track'), settings.folder)
    : readTrack(start.repo, path);
  if (now.plan === track.plan && now.spec === track.spec) return [];
  const finished = tasks.filter(
    ({ proof, origin }) => origin === 'plan' && proof && proof !== 'manual' && proof !== 'blocked',
  );
  requireFewEnough(now.tasks, shown);
  if (finished.length === 0) requireWork(now, shown);
  const lost = finished.find(({ id, title }) => !now.tasks.some((task) => task.id === id && task.title === title));
  if (lost) {
    throw new BelayError(
      'bad_track',
      advise`${shown} no longer has task ${lost.id}, "${lost.title}", which this campaign finished. Put it back in its place, or start afresh ${startAfresh(start.id)}.`,
    );
  }
  return [{ type: 'track_set', track: now }];
}

import type { Advice } from '../advice.ts';
import type { ResearchState } from '../autoresearch/state.ts';
import type { Problem } from '../errors.ts';
import type { ForgeState } from '../forge/state.ts';
import type { Commands } from '../schemas/settings.ts';
import type { TasksState } from '../tasks/state.ts';
import type { Lane } from './lane.ts';
import type { Merge } from './merges.ts';
import type { BranchCommit, Row, RunSetup, Signal, Spend } from './rows.ts';

/** `refused` never got as far as an agent, and is no campaign as far as the CLI is concerned. */
export type Status =
  | 'queued'
  | 'running'
  | 'waiting'
  | 'ready'
  | 'gave_up'
  | 'stopped'
  | 'interrupted'
  | 'merged'
  | 'discarded'
  | 'refused';

export interface CampaignState extends Pick<RunSetup, 'agent' | 'settings'> {
  start: Row<'started'>;
  seq: number;
  updatedAt: string;
  status: Status;
  signal: Signal | null;
  /** Why the campaign ended, or what it is waiting for. */
  reason: string;
  /** `reason` as the panel puts it, with its button. */
  advice: Advice;
  report: string | null;
  /** Where it ended, until it is resumed. */
  endedIn?: Pick<Row<'ended'>, 'lane' | 'task'>;
  refusal: Problem | null;
  /** When it last joined the queue, and how it stood before that, until it is resumed. */
  queuedAt?: string;
  beforeQueue?: { status: Status; signal: Signal | null };
  waitingAt: string | null;
  head: { commit: string; tree: string };
  /** The newest commit of the base that the branch holds. */
  baseCommit: string;
  commits: BranchCommit[];
  receipts: Row<'receipt'>[];
  /** The latest receipt of each gate whose subject is the whole campaign. */
  verdicts: Record<string, Row<'receipt'>>;
  /** What the last commit was judged by, and how its tests did. Null until the baseline has run. */
  reference: { commands: Commands; results: string | null } | null;
  baselineMs: number;
  lanes: [Lane, ...Lane[]];
  /** Hints that no finished turn has been given yet. */
  hints: Row<'hint'>[];
  /** Time with a runner alive. */
  elapsedMs: number;
  spend: Spend;
  /** By the id of a task or an experiment. */
  spendByTask: Record<string, Spend>;
  /** Agents that did work and reported no dollars for it. */
  unpricedAgents: string[];
  /** What had been used when the budget last started afresh. */
  budgetFrom: { elapsedMs: number; usd: number; tokens: number };
  blockedHosts: string[];
  merge: Merge | null;
  forge: ForgeState;
  /** The plan and its tasks. A research has only the tasks that a review sends back. */
  work: TasksState;
  research: ResearchState;
}

/** A campaign as one of its lanes sees it. `head` and `reference` are those of the commit that the lane's work is on. */
export interface LaneState extends CampaignState {
  lane: Lane;
  /** With the branch's real tip. */
  campaign: CampaignState;
}

/** A snapshot: take another after appending a row. */
export function inLane(state: CampaignState, lane = state.lanes[0]): LaneState {
  return { ...state, ...lane.base, lane, campaign: state };
}

/** The lane that a campaign ended in. For a stuck task that was parked, that is its lane as it was just then. */
export function laneAtEnd({ lanes, work, endedIn }: CampaignState, ending = endedIn): Lane {
  const { lane = 0, task } = ending ?? {};
  return work.tasks.find(({ id }) => id === task)?.stuck?.lane ?? lanes.find(({ id }) => id === lane) ?? lanes[0];
}

/** The branch that it is merged into, or else the one that it started from. */
export function baseOf({ merge, start }: CampaignState): string {
  return merge?.intent.into ?? start.base;
}

export const campaignSubject = 'campaign';
export const mergeSubject = 'merge';

const resumable: readonly Status[] = ['gave_up', 'stopped', 'interrupted', 'waiting'];

export function isResumable(status: Status): boolean {
  return resumable.includes(status);
}

/** It has a runner, or reads as interrupted. */
export function isActive(status: Status): boolean {
  return status === 'running' || status === 'queued';
}

export function isUnfinished(status: Status): boolean {
  return isActive(status) || isResumable(status);
}

export function needsAttention(status: Status): boolean {
  return status === 'ready' || isResumable(status);
}

/** Results from one test command say nothing about another. */
export function changesCommands({ settings }: CampaignState, resumed: Row<'resumed'>): boolean {
  if (settings.detect_checks && !resumed.settings.detect_checks) return true;
  return JSON.stringify(resumed.settings.commands) !== JSON.stringify(settings.commands);
}

export function spendOf({ spendByTask }: CampaignState, task: string): Spend {
  const { usd = null, tokens = null } = spendByTask[task] ?? {};
  return { usd, tokens };
}

import type { TasksState } from '../tasks/state.ts';
import type { ResearchState } from '../autoresearch/state.ts';
import type { Problem } from '../errors.ts';
import type { Failcount } from '../policy/failcount.ts';
import type { Commands } from '../schemas/settings.ts';
import type { Row, Signal, RunSetup, Spend } from './rows.ts';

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

/** The result of an action that the mode has yet to draw its conclusion from. */
export type Outcome = Row<'turn_ended' | 'receipt' | 'committed' | 'parked'>;

export interface CampaignState extends RunSetup {
  start: Row<'started'>;
  seq: number;
  updatedAt: string;
  status: Status;
  signal: Signal | null;
  /** Why the campaign ended, or what it is waiting for. */
  reason: string;
  report: string | null;
  refusal: Problem | null;
  settled: boolean;
  /** When it last joined the queue, and how it stood before that, until it is resumed. */
  queuedAt?: string;
  beforeQueue?: { status: Status; signal: Signal | null };
  waitingAt: string | null;
  head: { commit: string; tree: string };
  /** The newest commit of the base that the branch holds. */
  baseCommit: string;
  incoming: Row<'tasks_added'>['incoming'];
  commits: Row<'committed'>[];
  receipts: Row<'receipt'>[];
  /** The latest receipt of each gate whose subject is the whole campaign. */
  verdicts: Record<string, Row<'receipt'>>;
  /** What the last commit was judged by, and how its tests did. Null until the baseline has run. */
  reference: { commands: Commands; results: string | null } | null;
  baselineMs: number;
  /** An action that has begun and has no result yet. */
  open: Row<'turn_started' | 'gate_started' | 'commit_intended' | 'paused'> | null;
  outcome: Outcome | null;
  lastTurn: Row<'turn_ended'> | null;
  /** Hints that no finished turn has been given yet. */
  hints: Row<'hint'>[];
  failcount: Failcount;
  /** The agent's working time, which is the failcount's clock. */
  workedMs: number;
  /** Time with a runner alive. */
  elapsedMs: number;
  spend: Spend;
  /** Agents that did work and reported no dollars for it. */
  unpricedAgents: string[];
  /** What had been used when the budget last started afresh. */
  budgetFrom: { elapsedMs: number; usd: number; tokens: number };
  blockedHosts: string[];
  merge: { intent: Row<'merge_intended'>; done: boolean; statusBefore: Status; signalBefore: Signal | null } | null;
  /** Tasks, which in a research are only those that a review sends back. */
  work: TasksState;
  research: ResearchState;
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
  return JSON.stringify(resumed.settings.commands) !== JSON.stringify(settings.commands);
}

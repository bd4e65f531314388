import type { ExperimentVerdict } from '../autoresearch/rows.ts';
import { exitCodes } from '../errors.ts';
import type { PullRequestLink } from '../forge/rows.ts';
import type { Proof } from '../tasks/rows.ts';
import type { TaskState } from '../tasks/state.ts';
import { activitiesOf, type Activity } from './activity.ts';
import { landedMerge, leftToMerge } from './merges.ts';
import type { Signal, Spend } from './rows.ts';
import { baseOf, laneAtEnd, spendOf, type CampaignState, type Status } from './state.ts';

/** A campaign as the CLI prints it and as lists show it. Fields are only ever added. */
export interface Campaign {
  id: string;
  mode: CampaignState['start']['mode'];
  name: string;
  status: Status;
  signal: Signal | null;
  branch: string;
  workspace: string;
  ledger: string;
  report: string | null;
  failcount: { red_phase_failures: number; green_phase_failures: number };
  /** `note` is the agent's closing words. */
  tasks: {
    id: string;
    title: string;
    proof: Proof | null;
    commit: string | null;
    note: string | null;
    spend?: Spend;
  }[];
  experiments: {
    id: string;
    hypothesis: string;
    verdict: ExperimentVerdict | null;
    value: number | null;
    confirmed: boolean;
    commit: string | null;
    spend?: Spend;
  }[];
  repo: string;
  /** The path of its plan. Two tracks can have one name. */
  plan?: string;
  base: string;
  /** Only after a merge that left some of the branch: the commits that are still to be merged. */
  unmerged?: { commit: string; subject: string }[];
  /** Only after a merge with an override: the reason that was given. */
  override?: string;
  reason: string;
  started_at: string;
  updated_at: string;
  /** Only for a campaign that has waited in the queue. */
  queued_at?: string;
  /** Only for a campaign that was made from an issue, or has a pull request. */
  issue?: { url: string; number: number };
  pull_request?: PullRequestLink;
  /** Only while some of its jobs wait in a cluster's queue. */
  slurm_queue?: { job: string | null; reason: string }[];
  /** Up to `updated_at`. See `elapsedAt`. */
  elapsed_ms: number;
  running: Activity[];
  spend: Spend;
}

export function summarizeTask({ id, title, proof, commit, closing }: TaskState): Campaign['tasks'][number] {
  return { id, title, proof, commit, note: proof && closing };
}

export function summarize(state: CampaignState, ledger: string): Campaign {
  const { id, mode, name, branch, repo, at } = state.start;
  const left = leftToMerge(state);
  const waiting = state.lanes.flatMap(({ queued }) => (queued ? { job: queued.job, reason: queued.detail } : []));
  const { issue, pullRequest } = state.forge;
  return {
    id,
    mode,
    name,
    status: state.status,
    signal: state.signal,
    branch,
    workspace: state.lanes[0].workspace,
    ledger,
    report: state.report,
    failcount: {
      red_phase_failures: laneAtEnd(state).failcount.red,
      green_phase_failures: laneAtEnd(state).failcount.green,
    },
    tasks: state.work.tasks.map((task) => ({ ...summarizeTask(task), spend: spendOf(state, task.id) })),
    experiments: state.research.experiments.map(({ judged, ...experiment }) => ({
      id: experiment.id,
      hypothesis: experiment.hypothesis,
      verdict: judged?.verdict ?? null,
      value: judged?.value ?? null,
      confirmed: judged?.confirmed ?? false,
      commit: experiment.commit,
      spend: spendOf(state, experiment.id),
    })),
    repo,
    plan: state.work.track?.path,
    base: baseOf(state),
    unmerged: left.length > 0 ? left.map(({ commit, subject }) => ({ commit, subject })) : undefined,
    override: landedMerge(state)?.override ?? undefined,
    reason: state.reason,
    started_at: at,
    updated_at: state.updatedAt,
    queued_at: state.queuedAt,
    ...(waiting.length > 0 && { slurm_queue: waiting }),
    ...(issue && { issue: { url: issue.url, number: issue.number } }),
    ...(pullRequest && { pull_request: pullRequest }),
    elapsed_ms: state.elapsedMs,
    running: activitiesOf(state),
    spend: state.spend,
  };
}

/** A long turn or command writes no row, and its time counts all the same. */
export function elapsedAt({ status, elapsed_ms, updated_at }: Campaign, now: number): number {
  return elapsed_ms + (status === 'running' ? Math.max(0, now - Date.parse(updated_at)) : 0);
}

export function exitCodeOfRun(status: Status): number {
  if (status === 'waiting') return exitCodes.waiting;
  return ['gave_up', 'stopped', 'interrupted'].includes(status) ? exitCodes.gaveUp : exitCodes.done;
}

import type { RunResult } from '#main/system/sandbox/run.ts';
import type { SlurmNews } from '#shared/schemas/slurm.ts';
import type { Walls } from '../workspace/canary.ts';
import type { FoundArtifacts } from './artifacts.ts';

/** One command to run on a tree. It is plain data, so it can be handed to another process or machine. */
export interface Job {
  id: string;
  /** The tree that the workspace was given for it. Earlier jobs of the same gate may have left files beside it. */
  tree: string;
  /** A bash script. It may write a test report to `$BELAY_REPORT`. */
  command: string;
  env: Record<string, string>;
  /** The sandbox's policy. Only `setup` reaches the package registries, and `offline` reaches no host at all. */
  policy: 'setup' | 'command' | 'offline';
  /** Only a measurement runs at normal priority, since other work would otherwise disturb its timing. */
  purpose: 'setup' | 'tests' | 'measure';
  limits: { timeoutMs: number };
}

export interface JobOutcome extends RunResult {
  /** The command never ran, because of this failure of a service. */
  unready?: string;
  /** The screenshots and traces that it left. */
  artifacts?: FoundArtifacts;
  /** Where on a cluster it ran, what the canary found there, and how long it took there. */
  slurm?: { job: string; node: string; walls?: Walls; tookMs?: number };
}

export interface JobResult extends JobOutcome {
  /** What it wrote to `$BELAY_REPORT`. */
  report: string | null;
  /** What it wrote to files named `$BELAY_REPORT.<anything>`. */
  moreReports?: string[];
  /** Where the project's files were, since a report may name them by their whole paths. */
  root: string;
}

export type OutputListener = (text: string, stream: 'stdout' | 'stderr') => void;

export type NewsListener = (news: SlurmNews) => void;

/** The cluster ended a job through no fault of its command. What that had written is still in the workspace. */
export class JobLostError extends Error {}

export interface Executor {
  submit(job: Job): Promise<void>;
  /** Passes on all of a submitted job's output, and resolves when the job has ended. */
  attach(id: string, onOutput: OutputListener, onNews?: NewsListener): Promise<JobResult>;
  /** Ends a job and all that it started. Its `attach` then rejects. */
  cancel(id: string): void;
  /** Whether such jobs run on another machine. */
  isRemote?(purpose: Job['purpose']): boolean;
  /** Those of a killed runner's jobs that can still be attached to. Submitting one again does not run it again. */
  leftBehind?(ids: readonly string[]): Job[];
  /** It keeps a cluster's node until `release`, so that one job after another runs on the same. */
  readonly holdsNode?: boolean;
  release?(): Promise<void>;
}

import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import type { Workspace } from '#main/runtime/workspace/workspace.ts';
import type { Clock } from '#main/system/platform/clock.ts';
import type { LaneLedger } from '#main/system/store/lane-ledger.ts';
import type { AgentPool } from './agent-pool.ts';
import type { Mode } from './mode.ts';
import type { SleepWatch } from './sleep.ts';

/** What the director works with while it runs one lane. */
export interface Context {
  mode: Mode;
  ledger: LaneLedger;
  workspace: Workspace;
  runner: CommandRunner;
  agents: AgentPool;
  /** The same as `agents`, unless the user has named a reviewer. */
  reviewers: AgentPool;
  clock: Clock;
  sleep: SleepWatch;
  /** Aborts when the user stops the campaign. */
  stop: AbortSignal;
}

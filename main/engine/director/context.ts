import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import type { Workspace } from '#main/runtime/workspace/workspace.ts';
import type { Clock } from '#main/system/platform/clock.ts';
import type { LaneLedger } from '#main/system/store/lane-ledger.ts';
import type { AgentPool } from './agent-pool.ts';
import type { SharedBudget } from './budget.ts';
import type { LaneCheckout } from './checkout.ts';
import type { Mode } from './mode.ts';
import type { SleepWatch } from './sleep.ts';

/** What the director works with while it runs one lane. */
export interface Context {
  mode: Mode;
  ledger: LaneLedger;
  workspace: Workspace;
  /** The first lane's workspace, which holds the branch and every ref of the campaign's. */
  home: Workspace;
  checkout: LaneCheckout;
  runner: CommandRunner;
  agents: AgentPool;
  /** The same as `agents`, unless the user has named a reviewer. */
  reviewers: AgentPool;
  /** One for each entry of `escalate`. */
  escalations: AgentPool[];
  budget: SharedBudget;
  /** Resolves when any lane has written a row, or has left off. */
  nextChange(): Promise<unknown>;
  clock: Clock;
  sleep: SleepWatch;
  /** Aborts when the user stops the campaign, or another lane ends it. */
  stop: AbortSignal;
}

import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import type { SandboxedWorkspace } from '#main/runtime/workspace/sandboxed-workspace.ts';
import type { Ledger } from '#main/system/store/ledger.ts';
import type { Receipt } from '#shared/schemas/receipt.ts';
import type { AgentPool } from './agent-pool.ts';
import type { Mode } from './mode.ts';

/** What the director works with for one sitting. */
export interface Context {
  mode: Mode;
  ledger: Ledger;
  workspace: SandboxedWorkspace;
  runner: CommandRunner;
  agent: AgentPool;
  /** The rehearsal's findings, for receipts. */
  sandbox: Receipt['sandbox'];
  identity: Record<string, string>;
  /** Aborts when the user stops the campaign. */
  stop: AbortSignal;
}

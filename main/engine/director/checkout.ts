import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { commandsFor } from '#main/runtime/gates/commands.ts';
import { commandLimitMs } from '#main/runtime/gates/verdict.ts';
import type { Workspace } from '#main/runtime/workspace/workspace.ts';
import type { LaneLedger } from '#main/system/store/lane-ledger.ts';
import { hasLanes } from '#shared/ledger/lane.ts';
import { bring, laneRef } from './commits.ts';

/**
 * Keeps a lane's workspace on the commit that its work is made from. Where there are several lanes, the branch moves
 * while they work, so each has a detached HEAD, and its agent's `git status` shows its own work alone.
 */
export class LaneCheckout {
  readonly #ledger: LaneLedger;
  readonly #workspace: Workspace;
  readonly #home: Workspace;
  #commit: string | null = null;
  #needsSetup: boolean;

  constructor(ledger: LaneLedger, workspace: Workspace, home: Workspace) {
    this.#ledger = ledger;
    this.#workspace = workspace;
    this.#home = home;
    this.#needsSetup = workspace !== home;
  }

  get isCurrent(): boolean {
    const { state } = this.#ledger;
    return !hasLanes(state) || this.#commit === state.head.commit;
  }

  async follow(): Promise<void> {
    if (this.isCurrent) return;
    const { state } = this.#ledger;
    const { head } = state;
    const { tree } = state.lane;
    const { workTree } = this.#workspace;
    await bring(this.#workspace, this.#home, head.commit, laneRef(state, 'tip'));
    await workTree.checkout(head.tree);
    workTree.attach({ commit: head.commit });
    await workTree.checkout(tree);
    this.#needsSetup ||= this.#commit !== null;
    this.#commit = head.commit;
  }

  /** For a commit whose files are checked out. */
  attach(commit: string): void {
    const { state } = this.#ledger;
    this.#workspace.workTree.attach(hasLanes(state) ? { commit } : { branch: state.start.branch });
    this.#commit = commit;
  }

  /** An agent needs the dependencies that the baseline installed, or another lane added. A failure is left to the next gate. */
  async setUp(runner: CommandRunner): Promise<void> {
    if (!this.#needsSetup) return;
    const { state } = this.#ledger;
    const { tree } = state.lane;
    await runner.setUp(tree, (await commandsFor(state, runner, tree)).setup, commandLimitMs(state));
    this.#needsSetup = false;
  }
}

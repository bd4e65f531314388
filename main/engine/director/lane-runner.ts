import { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import type { LaneLedger } from '#main/system/store/lane-ledger.ts';
import { isAtWork } from '#shared/ledger/lane.ts';
import type { Ending } from '../reports/progress.ts';
import { AgentPool, stopAgents } from './agent-pool.ts';
import { LaneCheckout } from './checkout.ts';
import type { Context } from './context.ts';
import { enterLane, type LaneSource, type LaneTools } from './open-lane.ts';
import { perform } from './perform.ts';
import { rejoinJobs } from './rejoin.ts';

/** What all the lanes of a campaign have in common. */
export interface Common extends Pick<Context, 'mode' | 'home' | 'budget' | 'nextChange' | 'clock' | 'sleep' | 'stop'> {
  source: LaneSource | undefined;
  /** Aborts only when the user stops the campaign. */
  userStop: AbortSignal;
}

/** One lane's loop: it asks the mode what comes next, does it, and records the result. */
export class LaneRunner {
  readonly ledger: LaneLedger;
  /** Null until the lane first needs its workspace. */
  context: Context | null = null;
  readonly #common: Common;

  constructor(ledger: LaneLedger, common: Common) {
    this.ledger = ledger;
    this.#common = common;
  }

  get canAct(): boolean {
    return this.#mustOpen || this.#common.mode.next(this.ledger.state).kind !== 'wait';
  }

  /** Until it has to wait, has put its work away, or ends the campaign. A wait for a person and a refusal are no ending. */
  async run(): Promise<Ending | undefined> {
    const { ledger } = this;
    const { mode, stop, userStop } = this.#common;
    let putAway = false;
    while (ledger.state.status === 'running') {
      // A task that has been committed or parked is recorded as such, whatever another lane has run into.
      (putAway && ledger.state.lane.cursor ? userStop : stop).throwIfAborted();
      if (this.#mustOpen) {
        await this.#open();
        continue;
      }
      if (this.context?.workspace.takeBack) {
        await rejoinJobs(this.context);
        continue;
      }
      const wasAtWork = isAtWork(ledger.state.lane);
      const action = mode.next(ledger.state);
      // Gates that follow one another share a cluster's node, as the pairs of a comparison must.
      if (action.kind !== 'gate' && action.kind !== 'record' && this.context?.runner.executor.holdsNode) {
        await this.context.runner.executor.release?.();
        continue;
      }
      if (action.kind === 'wait') break;
      if (action.kind === 'finish') return action.ending;
      if (action.kind === 'record') for (const entry of action.entries) ledger.append(entry);
      else if (action.kind === 'refuse') ledger.append({ type: 'refused', ...action.problem });
      else if (!this.context) await this.#open();
      else if (!this.context.checkout.isCurrent) await this.context.checkout.follow();
      else {
        const ending = await perform(this.context, action);
        if (ending) return ending;
      }
      putAway = action.kind === 'commit' || action.kind === 'park';
      if (wasAtWork && !isAtWork(ledger.state.lane)) break;
    }
    return undefined;
  }

  equip(tools: LaneTools): Context {
    const { ledger } = this;
    const { workspace, executor, reviewer, escalations = [] } = tools;
    const { clock, home, stop } = this.#common;
    const options = { ledger, workspace, clock };
    const agents = new AgentPool(tools.agents, options);
    const pools = {
      agents,
      reviewers: reviewer ? new AgentPool([reviewer], options) : agents,
      escalations: escalations.map((agent) => new AgentPool([agent], options)),
    };
    const runner = new CommandRunner({
      workspace,
      executor,
      outputFolder: ledger.files.output,
      signal: stop,
      clock,
      secrets: tools.agents[0].profile.secrets,
      stopAgent: () => stopAgents(pools),
    });
    const checkout = new LaneCheckout(ledger, workspace, home);
    return (this.context = { ...this.#common, ...pools, ledger, workspace, runner, checkout });
  }

  /** What comes next may depend on files that a turn or a person has left in its workspace. */
  get #mustOpen(): boolean {
    return !this.context && isAtWork(this.ledger.state.lane);
  }

  async #open(): Promise<void> {
    const { source, home } = this.#common;
    if (!source) throw new Error('This director was given only one lane.');
    const further = await source.open(this.ledger.state.lane);
    await enterLane(this.ledger, further, home);
    this.equip(further);
  }
}

import type { AgentFailure } from '#main/runtime/agents/failure.ts';
import { recordOf, type AgentProfile } from '#main/runtime/agents/profile.ts';
import type { Agent } from '#main/runtime/agents/worker.ts';
import type { Workspace } from '#main/runtime/workspace/workspace.ts';
import type { Clock } from '#main/system/platform/clock.ts';
import type { LaneLedger } from '#main/system/store/lane-ledger.ts';
import { dollarWarning } from '#shared/wording/agents.ts';
import { waitAfter, type Streak } from './backoff.ts';
import { hoursLeftMs } from './budget.ts';

interface Member {
  agent: Agent;
  /** When it may be tried again. Infinity once it has been given up on. */
  readyAt: number;
  streaks: Map<AgentFailure['kind'], Streak>;
  failure: AgentFailure | null;
}

interface PoolOptions {
  ledger: LaneLedger;
  workspace: Pick<Workspace, 'requireWalls'>;
  clock: Clock;
}

// A fallback is paid for separately, so a short wait for the current agent is better than a switch.
const longestWaitBeforeFallbackMs = 15_000;
// A turn that worked for this long before it failed shows that the provider had come back.
const recoveredMs = 60_000;

/** The chosen agent and its fallbacks: which of them works next, and when. Only one runs at a time. */
export class AgentPool {
  readonly #options: PoolOptions;
  readonly #members: [Member, ...Member[]];
  #current: Member;
  #conversation: string | null = null;

  constructor([first, ...rest]: [Agent, ...Agent[]], options: PoolOptions) {
    const member = (agent: Agent): Member => ({ agent, readyAt: 0, streaks: new Map(), failure: null });
    this.#options = options;
    this.#current = member(first);
    this.#members = [this.#current, ...rest.map(member)];
  }

  /** Each agent's latest failure, once there is nobody left to try. */
  get exhausted(): { profile: AgentProfile; failure: AgentFailure }[] | null {
    if (this.#members.some(({ readyAt }) => readyAt < Infinity)) return null;
    return this.#members.flatMap(({ agent, failure }) => (failure ? { profile: agent.profile, failure } : []));
  }

  /** Waits, or changes agent, if the last turn's failure calls for it. */
  async next(conversation: string, signal: AbortSignal): Promise<Agent> {
    const { ledger, clock } = this.#options;
    // A conversation that is going well is finished by the agent that has it.
    const carryOn = conversation === this.#conversation && !this.#current.failure;
    this.#conversation = conversation;
    if (carryOn) return this.#current.agent;

    const graceMs = this.#current.failure ? longestWaitBeforeFallbackMs : 0;
    const now = clock.now();
    const member =
      this.#members.find((it) => it.readyAt <= now + (it === this.#current ? graceMs : 0)) ??
      this.#members.reduce((soonest, it) => (it.readyAt < soonest.readyAt ? it : soonest));
    if (member.readyAt > now) {
      const until = new Date(member.readyAt).toISOString();
      ledger.append({ type: 'paused', reason: member.failure?.message ?? '', until });
      // In steps, by the wall clock, since a timer stands still while the machine sleeps.
      while (clock.now() < member.readyAt) await clock.sleep(Math.min(member.readyAt - clock.now(), 5000), signal);
    }
    if (member !== this.#current) await this.#switchTo(member);
    return member.agent;
  }

  /** Takes in how the current agent's turn went. */
  report(failure: AgentFailure | null, workedMs: number): void {
    const member = this.#current;
    member.failure = failure;
    if (!failure) return member.streaks.clear();
    if (workedMs > recoveredMs) for (const kind of ['outage', 'rate_limit'] as const) member.streaks.delete(kind);
    const { state } = this.#options.ledger;
    const { settings, elapsedMs } = state;
    const streak = member.streaks.get(failure.kind) ?? { count: 0, sinceMs: elapsedMs };
    const now = this.#options.clock.now();
    const wait = waitAfter(failure, streak, { settings, now, elapsedMs, hoursLeftMs: hoursLeftMs(state) });
    member.readyAt = now + (wait ?? Infinity);
    member.streaks.set(failure.kind, { ...streak, count: streak.count + 1 });
  }

  /** Gives every agent another chance, since it was the task that they failed at. */
  reinstate(): void {
    for (const member of this.#members) {
      member.readyAt = 0;
      member.failure = null;
      member.streaks.clear();
    }
  }

  /** Ends the agent and everything that it started. False if it was not running. */
  stop(): Promise<boolean> {
    return this.#current.agent.stop();
  }

  async #switchTo(member: Member): Promise<void> {
    const { ledger, workspace } = this.#options;
    const { profile } = member.agent;
    const [chosen] = this.#members;
    const { failure, agent: leaving } = this.#current;
    await this.stop();
    // Each agent has grants of its own, so its sandbox has not been tried yet.
    await workspace.requireWalls(profile.needs);
    this.#current = member;
    const why = failure ? `${leaving.profile.name} failed: ${failure.message}` : `${profile.name} may be back by now.`;
    ledger.append({
      type: 'agent_switched',
      agent: { ...recordOf(profile), ...(member !== chosen && { instead_of: chosen.agent.profile.name }) },
      reason: [dollarWarning(profile, ledger.state.settings.limits), why].filter(Boolean).join(' '),
    });
  }
}

/** Ends a lane's agents, but for those of `except`. False if none was running. */
export async function stopAgents(
  { agents, reviewers, escalations }: { agents: AgentPool; reviewers: AgentPool; escalations: AgentPool[] },
  except?: AgentPool,
): Promise<boolean> {
  const pools = [...new Set([agents, reviewers, ...escalations])].filter((pool) => pool !== except);
  return (await Promise.all(pools.map((pool) => pool.stop()))).includes(true);
}

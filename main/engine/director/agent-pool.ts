import { setTimeout as delay } from 'node:timers/promises';
import type { AgentFailure } from '#main/runtime/agents/failure.ts';
import { recordOf, type AgentProfile } from '#main/runtime/agents/profile.ts';
import { AgentWorker } from '#main/runtime/agents/worker.ts';
import { rehearseWalls, requireWalls } from '#main/runtime/workspace/canary.ts';
import { agentPolicy } from '#main/runtime/workspace/policies.ts';
import type { SandboxedWorkspace } from '#main/runtime/workspace/sandboxed-workspace.ts';
import type { Ledger } from '#main/system/store/ledger.ts';
import type { Transcript } from '#main/system/store/transcript.ts';
import { dollarWarning } from '#shared/wording/agents.ts';
import { waitAfter, type Streak } from './backoff.ts';
import { hoursLeftMs } from './budget.ts';
import { SleepWatch } from './sleep.ts';

interface Member {
  worker: AgentWorker;
  /** When it may be tried again. Infinity once it has been given up on. */
  readyAt: number;
  streaks: Map<AgentFailure['kind'], Streak>;
  failure: AgentFailure | null;
}

// A fallback is another bill, so a short wait is sat out.
const longestWaitBeforeFallbackMs = 15_000;
// A turn that worked for this long before it failed shows that the provider had come back.
const recoveredMs = 60_000;

/** The chosen agent and its fallbacks: which of them works next, and when. Only one runs at a time. */
export class AgentPool implements AsyncDisposable {
  readonly sleep: SleepWatch;
  readonly #workspace: SandboxedWorkspace;
  readonly #ledger: Ledger;
  readonly #members: [Member, ...Member[]];
  #current: Member;
  #conversation: string | null = null;

  constructor(
    workspace: SandboxedWorkspace,
    [first, ...rest]: [AgentProfile, ...AgentProfile[]],
    transcript: Transcript,
    ledger: Ledger,
  ) {
    const member = (profile: AgentProfile): Member => ({
      worker: new AgentWorker(workspace, profile, transcript),
      readyAt: 0,
      streaks: new Map(),
      failure: null,
    });
    this.#workspace = workspace;
    this.#ledger = ledger;
    this.#current = member(first);
    this.#members = [this.#current, ...rest.map(member)];
    this.sleep = new SleepWatch(ledger);
  }

  /** Each agent's latest failure, once there is nobody left to try. */
  get exhausted(): { profile: AgentProfile; failure: AgentFailure }[] | null {
    if (this.#members.some(({ readyAt }) => readyAt < Infinity)) return null;
    return this.#members.flatMap(({ worker, failure }) => (failure ? { profile: worker.profile, failure } : []));
  }

  /** Waits, or changes agent, if the last turn's failure calls for it. */
  async next(conversation: string, signal: AbortSignal): Promise<AgentWorker> {
    // A conversation that is going well is finished by the agent that has it.
    const carryOn = conversation === this.#conversation && !this.#current.failure;
    this.#conversation = conversation;
    if (carryOn) return this.#current.worker;
    const patience = this.#current.failure ? longestWaitBeforeFallbackMs : 0;
    const now = Date.now();
    const member =
      this.#members.find((it) => it.readyAt <= now + (it === this.#current ? patience : 0)) ??
      this.#members.reduce((soonest, it) => (it.readyAt < soonest.readyAt ? it : soonest));
    if (member.readyAt > now) {
      const until = new Date(member.readyAt).toISOString();
      this.#ledger.append({ type: 'paused', reason: member.failure?.message ?? '', until });
      // In steps, by the wall clock, since a timer stands still while the machine sleeps.
      while (Date.now() < member.readyAt) await delay(Math.min(member.readyAt - Date.now(), 5000), null, { signal });
    }
    if (member !== this.#current) await this.#switchTo(member);
    return member.worker;
  }

  /** Takes in how the current agent's turn went. */
  report(failure: AgentFailure | null, workedMs: number): void {
    const member = this.#current;
    member.failure = failure;
    if (!failure) return member.streaks.clear();
    if (workedMs > recoveredMs) for (const kind of ['outage', 'rate_limit'] as const) member.streaks.delete(kind);
    this.sleep.look();
    const { state } = this.#ledger;
    const { settings, elapsedMs } = state;
    const streak = member.streaks.get(failure.kind) ?? { count: 0, sinceMs: elapsedMs };
    const now = Date.now();
    const wait = waitAfter(failure, streak, { settings, now, elapsedMs, hoursLeftMs: hoursLeftMs(state) });
    member.readyAt = now + (wait ?? Infinity);
    member.streaks.set(failure.kind, { ...streak, count: streak.count + 1 });
  }

  /** Ends the agent and everything that it started. False if it was not running. */
  stop(): Promise<boolean> {
    return this.#current.worker.stop();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.sleep[Symbol.dispose]();
    await this.stop();
  }

  async #switchTo(member: Member): Promise<void> {
    const { profile } = member.worker;
    const [chosen] = this.#members;
    const { failure, worker: leaving } = this.#current;
    await this.stop();
    // Its own grants make its sandbox a different one.
    const workspace = this.#workspace;
    requireWalls(await rehearseWalls(workspace.sandbox, agentPolicy(workspace, profile.needs), workspace.folders));
    this.#current = member;
    const why = failure ? `${leaving.profile.name} failed: ${failure.message}` : `${profile.name} may be back by now.`;
    this.#ledger.append({
      type: 'agent_switched',
      agent: { ...recordOf(profile), ...(member !== chosen && { instead_of: chosen.worker.profile.name }) },
      reason: [dollarWarning(profile, this.#ledger.state.settings.limits), why].filter(Boolean).join(' '),
    });
  }
}

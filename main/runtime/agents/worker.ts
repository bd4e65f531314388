import { setTimeout as delay } from 'node:timers/promises';
import type * as acp from '@agentclientprotocol/sdk';
import { z } from 'zod';
import type { Transcript } from '#main/system/store/transcript.ts';
import type { Spend } from '#shared/ledger/rows.ts';
import { Meter, unlimited, type Allowance } from '../gateway/meter.ts';
import { agentPolicy } from '../workspace/policies.ts';
import type { SandboxedWorkspace } from '../workspace/sandboxed-workspace.ts';
import { servicesForAgent } from '../workspace/services.ts';
import { AgentConnection } from './connection.ts';
import { classify, type AgentFailure } from './failure.ts';
import { withGitGuard } from './git-guard.ts';
import { launchAgent, type AgentLaunch, type AgentProcess } from './launch.ts';
import { answer, objectionTo } from './permissions.ts';
import type { AgentProfile } from './profile.ts';
import { Recorder } from './recorder.ts';
import { Runaways } from './runaways.ts';
import { TurnWatch } from './turn-watch.ts';

export interface Prompt {
  /** Turns with the same key share a conversation. */
  conversation: string;
  /** The whole prompt, for a conversation that has just begun, and the shorter one for any other. */
  opening: string;
  followUp: string;
}

export interface TurnOptions {
  /** It is read afresh at each request, so it may shrink during the turn. */
  allowance?: Allowance;
  /** Is given a way to read what the turn has spent so far. */
  onMetered?: (spent: () => Spend) => void;
  /** Called as the prompt is sent, which may be well after the turn began. */
  onPrompted?: (watch: Pick<TurnWatch, 'working' | 'wake'>) => void;
}

export interface TurnResult {
  text: string;
  spend: Spend;
  failure: AgentFailure | null;
  /** Null if the agent never answered. */
  stopReason: acp.StopReason | null;
  /** It was stopped for spending its allowance. */
  overspent: boolean;
  /** The time that it spent waiting for an answer that never came. */
  lostMs: number;
  /** The tool call that had not finished when the turn ended. */
  waitingOn: string | null;
  /** How many tool calls worked, and how long calls were open. Only a built-in agent is known to report them all. */
  tools?: { used: number; ms: number };
}

interface Session {
  key: string;
  id: string;
  /** The agent reports cost as a running total. */
  usd: number;
}

const cancelGraceMs = 400;
const usageSchema = z.object({ usage: z.object({ totalTokens: z.number() }) });

/** All that the director asks of an agent. */
export type Agent = Pick<AgentWorker, 'profile' | 'turn' | 'stop'>;

/** An unattended agent in its sandbox. One process stays warm across conversations, and is replaced when lost. */
export class AgentWorker implements AsyncDisposable {
  readonly profile: AgentProfile;
  readonly #workspace: SandboxedWorkspace;
  readonly #recorder: Recorder;
  readonly #runaways: Runaways;
  readonly #meter = new Meter();
  #process: AgentProcess | null = null;
  #session: Session | null = null;
  #watch: TurnWatch | null = null;

  constructor(workspace: SandboxedWorkspace, profile: AgentProfile, transcript: Transcript) {
    this.#workspace = workspace;
    this.#runaways = new Runaways(workspace.sandbox);
    this.profile = profile;
    this.#recorder = new Recorder(transcript, profile.secrets);
  }

  /** When `stop` aborts, the turn is cancelled and the process is ended, since a cancelled command can live on. */
  async turn(prompt: Prompt, stop: AbortSignal, options: TurnOptions = {}): Promise<TurnResult> {
    const { allowance = unlimited, onPrompted } = options;
    const warm = this.#process?.connection.alive && this.#session?.key === prompt.conversation ? this.#session : null;
    using watch = new TurnWatch(this.profile, allowance, warm?.usd ?? 0);
    this.#watch = watch;
    this.#meter.allowance = allowance;
    options.onMetered?.(() => (this.profile.gateway ? this.#meter.spent : watch.reportedSpend()));
    const signal = AbortSignal.any([stop, watch.cut]);
    let response: acp.PromptResponse | null = null;
    let thrown: AgentFailure | null = null;
    let waitingOn: string | undefined;
    let cancelling: Promise<void> | undefined;
    const cancel = (): void => {
      waitingOn = watch.waitingOn;
      cancelling = this.#cancel();
    };
    signal.addEventListener('abort', cancel);
    const text = this.#runaways.tell(warm ? prompt.followUp : withCard(prompt.opening, this.profile.rolePrompt));
    this.#recorder.note('prompt', text);
    try {
      const connection = await this.#connect(signal);
      const session = warm ?? (await this.#openSession(connection, prompt.conversation));
      signal.throwIfAborted();
      onPrompted?.(watch);
      response = await connection.prompt(session.id, text);
    } catch (error) {
      thrown = signal.aborted ? null : classify(error, this.profile.secrets);
    }
    signal.removeEventListener('abort', cancel);
    const cancelled = signal.aborted;
    this.#watch = null;

    const found = (await this.#runaways.failure()) ?? watch.failure(thrown);
    const overspent = watch.overspent && (cancelled || found !== null);
    const lostMs = found?.kind === 'outage' ? watch.silentMs : 0;
    const failure = found && !overspent ? { ...found, message: this.#recorder.clean(found.message) } : null;
    if (failure) this.#recorder.note('notice', failure.message);
    if (failure || overspent || cancelled) await (cancelling ?? this.stop());
    this.#recorder.flush();
    return {
      text: this.#recorder.lastMessage,
      spend: this.profile.gateway
        ? this.#meter.take()
        : watch.reportedSpend(cancelled ? undefined : usageSchema.safeParse(response).data?.usage.totalTokens),
      failure,
      stopReason: response?.stopReason ?? null,
      overspent,
      lostMs,
      waitingOn: waitingOn === undefined ? null : this.#recorder.clean(waitingOn),
      ...(this.profile.builtIn && { tools: { used: watch.toolsUsed, ms: watch.toolMs } }),
    };
  }

  /** Ends the agent and everything that it started. False if it was not running. */
  async stop(): Promise<boolean> {
    const running = this.#process;
    await running?.[Symbol.asyncDispose]();
    if (this.#process === running) this.#process = this.#session = null;
    return running !== null;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop();
  }

  async #cancel(): Promise<void> {
    if (this.#session) {
      this.#process?.connection.cancel(this.#session.id);
      await delay(cancelGraceMs);
    }
    await this.stop();
  }

  async #connect(signal: AbortSignal): Promise<AgentConnection> {
    if (this.#process?.connection.alive) return this.#process.connection;
    await this.stop();
    const { profile } = this;
    const policy = withGitGuard(agentPolicy(this.#workspace, profile.needs), this.#workspace.folders);
    const reachable = [...policy.write, ...policy.read, '/tmp'];
    const listener: AgentLaunch['listener'] = {
      onUpdate: (notification) => this.#onUpdate(notification),
      onGateway: (event) => this.#watch?.hear(event),
      // Whichever session asks, a subagent's too: nobody else is there to answer.
      onPermission: (request) => {
        const objection = objectionTo(request.toolCall, reachable);
        if (objection)
          this.#recorder.note('notice', `Denied "${request.toolCall.title ?? 'a tool call'}": ${objection}.`);
        return answer(request, objection === null);
      },
    };
    this.#process = await launchAgent({
      sandbox: this.#workspace.sandbox,
      policy,
      before: servicesForAgent(this.#workspace, policy.hosts),
      profile,
      meter: this.#meter,
      listener,
    });
    const { connection, child } = this.#process;
    this.#runaways.watch(child, policy);
    if (signal.aborted) await this.stop();
    await connection.initialize();
    return connection;
  }

  async #openSession(connection: AgentConnection, key: string): Promise<Session> {
    this.#session = null;
    const { sessionOptions, sessionMeta } = this.profile;
    const id = await connection.handshake(async (agent) => {
      const place: acp.NewSessionRequest = {
        cwd: this.#workspace.folders.tree,
        mcpServers: [],
        _meta: sessionMeta,
      };
      const { sessionId } = await agent.request('session/new', place);
      for (const [configId, value] of Object.entries(sessionOptions)) {
        await agent.request('session/set_config_option', { sessionId, configId, value });
      }
      return sessionId;
    });
    return (this.#session = { key, id, usd: 0 });
  }

  #onUpdate({ sessionId, update }: acp.SessionNotification): void {
    if (sessionId !== this.#session?.id) return;
    if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD')
      this.#session.usd = update.cost.amount;
    this.#recorder.update(update);
    this.#watch?.see(update);
  }
}

function withCard(opening: string, card: string | undefined): string {
  return card ? `${card}\n\n${opening}` : opening;
}

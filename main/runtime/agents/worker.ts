import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type * as acp from '@agentclientprotocol/sdk';
import { z } from 'zod';
import type { Transcript } from '#main/system/store/transcript.ts';
import type { Spend } from '#shared/ledger/rows.ts';
import { agentPolicy } from '../workspace/policies.ts';
import type { SandboxedWorkspace } from '../workspace/sandboxed-workspace.ts';
import { AgentConnection } from './connection.ts';
import { classify, type AgentFailure } from './failure.ts';
import { LentHome } from './lent-home.ts';
import { answer, objectionTo } from './permissions.ts';
import type { AgentProfile } from './profile.ts';
import { Recorder } from './recorder.ts';
import { Runaways } from './runaways.ts';
import { TurnWatch, type Allowance } from './turn-watch.ts';

export interface Prompt {
  /** Turns with the same key share a conversation. */
  conversation: string;
  /** The whole prompt, for a conversation that has just begun, and the shorter one for any other. */
  opening: string;
  followUp: string;
}

export interface TurnOptions {
  allowance?: Allowance;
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
}

interface Session {
  key: string;
  id: string;
  /** The agent reports cost as a running total. */
  usd: number;
}

const cancelGraceMs = 400;
// Long enough for another run to hand in the login that it has just renewed.
const renewalGraceMs = 1500;
const unlimited: Allowance = { usd: Infinity, tokens: Infinity };
const usageSchema = z.object({ usage: z.object({ totalTokens: z.number() }) });

// In the sandbox, since the host must not follow whatever an earlier agent left in that home.
const linkHome = 'mkdir -p "$(dirname ~/"$1")" && rm -rf ~/"$1" && ln -s "$2" ~/"$1" && shift 2 && exec "$@"';

/** All that the director asks of an agent. */
export type Agent = Pick<AgentWorker, 'profile' | 'turn' | 'stop'>;

/** An unattended agent in its sandbox. One process stays warm across conversations, and is replaced when lost. */
export class AgentWorker implements AsyncDisposable {
  readonly profile: AgentProfile;
  readonly #workspace: SandboxedWorkspace;
  readonly #recorder: Recorder;
  readonly #runaways: Runaways;
  #connection: AgentConnection | null = null;
  #home: LentHome | null = null;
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
    const warm = this.#connection?.alive && this.#session?.key === prompt.conversation ? this.#session : null;
    using watch = new TurnWatch(this.profile, allowance, warm?.usd ?? 0);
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
      const session = warm ?? (await this.#openSession(connection, prompt.conversation, allowance.usd));
      signal.throwIfAborted();
      this.#watch = watch;
      onPrompted?.(watch);
      response = await connection.prompt(session.id, text);
    } catch (error) {
      thrown = signal.aborted ? null : classify(error, this.profile.secrets);
    }
    signal.removeEventListener('abort', cancel);
    const cancelled = signal.aborted;
    if (!cancelled) await watch.drain();
    this.#watch = null;

    const found = (await this.#runaways.failure()) ?? watch.failure(thrown);
    // An agent that stops itself at its allowance says so with an error.
    const overspent = watch.overspent && (cancelled || found !== null);
    const lostMs = found?.kind === 'outage' ? watch.silentMs : 0;
    const failure = found && !overspent ? await this.#explain(found) : null;
    if (failure) this.#recorder.note('notice', failure.message);
    if (failure || overspent || cancelled) await (cancelling ?? this.stop());
    this.#recorder.flush();
    return {
      text: this.#recorder.lastMessage,
      spend: watch.spend(cancelled ? undefined : usageSchema.safeParse(response).data?.usage.totalTokens),
      failure,
      stopReason: response?.stopReason ?? null,
      overspent,
      lostMs,
      waitingOn: waitingOn === undefined ? null : this.#recorder.clean(waitingOn),
    };
  }

  /** Ends the agent and everything that it started. False if it was not running. */
  async stop(): Promise<boolean> {
    const connection = this.#connection;
    const home = this.#home;
    this.#home = null;
    await connection?.[Symbol.asyncDispose]();
    await home?.[Symbol.asyncDispose]();
    if (this.#connection === connection) this.#connection = this.#session = null;
    return connection !== null;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop();
  }

  async #explain(found: AgentFailure): Promise<AgentFailure> {
    const failure = { ...found, message: this.#recorder.clean(found.message) };
    if (failure.kind !== 'login' || !this.profile.home?.login) return failure;
    await delay(renewalGraceMs);
    return this.#home?.loginWasRenewed ? { ...failure, kind: 'stale_login' } : failure;
  }

  async #cancel(): Promise<void> {
    if (this.#session) {
      this.#connection?.cancel(this.#session.id);
      await delay(cancelGraceMs);
    }
    await this.stop();
  }

  async #connect(signal: AbortSignal): Promise<AgentConnection> {
    if (this.#connection?.alive) return this.#connection;
    await this.stop();
    const { needs, home, command, secrets } = this.profile;
    const { folders, sandbox } = this.#workspace;
    const folder = join(dirname(folders.agentHome), 'agent-settings');
    if (home) this.#home = new LentHome(folder, home, folders.tree, secrets);
    const policy = agentPolicy(this.#workspace, home ? { ...needs, write: [...needs.write, folder] } : needs);
    const child = await (home
      ? sandbox.launch(policy, linkHome, { args: [home.path, folder, ...command] })
      : sandbox.launch(policy, 'exec "$@"', { args: command }));
    this.#runaways.watch(child, policy);
    const reachable = [...policy.write, ...policy.read, '/tmp'];
    const connection = new AgentConnection(child, {
      onUpdate: (notification) => this.#onUpdate(notification),
      onAside: (event) => this.#watch?.see(event),
      // Whichever session asks, a subagent's too: nobody else is there to answer.
      onPermission: (request) => {
        const objection = objectionTo(request.toolCall, reachable);
        if (objection)
          this.#recorder.note('notice', `Denied "${request.toolCall.title ?? 'a tool call'}": ${objection}.`);
        return answer(request, objection === null);
      },
    });
    this.#connection = connection;
    if (signal.aborted) await this.stop();
    await connection.initialize();
    return connection;
  }

  async #openSession(connection: AgentConnection, key: string, usdLeft: number): Promise<Session> {
    this.#session = null;
    const { sessionOptions, sessionMeta } = this.profile;
    const id = await connection.handshake(async (agent) => {
      const place: acp.NewSessionRequest = {
        cwd: this.#workspace.folders.tree,
        mcpServers: [],
        _meta: sessionMeta?.(usdLeft),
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
    this.#watch?.see({ from: 'update', update });
  }
}

function withCard(opening: string, card: string | undefined): string {
  return card ? `${card}\n\n${opening}` : opening;
}

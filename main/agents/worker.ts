import type * as acp from '@agentclientprotocol/sdk';
import { setTimeout as delay } from 'node:timers/promises';
import { z } from 'zod';
import { messageOf } from '#shared/errors.ts';
import type { Spend } from '#shared/ledger/rows.ts';
import { agentPolicy } from '../sandbox/policies.ts';
import type { Transcript } from '../store/transcript.ts';
import type { Site } from '../workspace/site.ts';
import { AgentConnection } from './connection.ts';
import { answer, objectionTo } from './permissions.ts';
import type { AgentProfile } from './profile.ts';
import { Recorder, redact } from './recorder.ts';

export interface Prompt {
  /** Turns with the same key share a conversation. */
  conversation: string;
  /** The whole prompt, for a conversation that has just begun, and the shorter one for any other. */
  opening: string;
  followUp: string;
}

export interface AgentFailure {
  /** `login` and `rate_limit` come from the protocol's error, never from text that the agent or a tool printed. */
  kind: 'login' | 'rate_limit' | 'provider' | 'process' | 'cut_short';
  message: string;
}

export interface TurnResult {
  text: string;
  spend: Spend;
  failure: AgentFailure | null;
  /** Null if the agent never answered. */
  stopReason: acp.StopReason | null;
}

interface Session {
  key: string;
  id: string;
  /** The agent reports cost as a running total. */
  usd: number | null;
}

const cancelGraceMs = 400;
const usageSchema = z.object({ usage: z.object({ totalTokens: z.number() }) });

/** An unattended agent in its sandbox. One process stays warm across conversations, and is replaced when lost. */
export class AgentWorker implements AsyncDisposable {
  readonly #site: Site;
  readonly #profile: AgentProfile;
  readonly #recorder: Recorder;
  #connection: AgentConnection | null = null;
  #session: Session | null = null;

  constructor(site: Site, profile: AgentProfile, transcript: Transcript) {
    this.#site = site;
    this.#profile = profile;
    this.#recorder = new Recorder(transcript, profile.secrets);
  }

  /** When `signal` aborts, the turn is cancelled and the process is ended, since a cancelled command can live on. */
  async turn(prompt: Prompt, signal: AbortSignal, onPrompted: () => void = () => {}): Promise<TurnResult> {
    const spend: Spend = { usd: null, tokens: null };
    let failure: AgentFailure | null = null;
    let stopReason: acp.StopReason | null = null;
    let cancelling: Promise<void> | undefined;
    const cancel = (): void => void (cancelling = this.#cancel());
    signal.addEventListener('abort', cancel);
    const isNew = !this.#connection?.alive || this.#session?.key !== prompt.conversation;
    const usdBefore = isNew ? 0 : (this.#session?.usd ?? 0);
    const text = isNew ? prompt.opening : prompt.followUp;
    this.#recorder.note('prompt', text);
    try {
      const connection = await this.#connect(signal);
      const session = (!isNew && this.#session) || (await this.#openSession(connection, prompt.conversation));
      signal.throwIfAborted();
      onPrompted();
      const response = await connection.prompt(session.id, text).finally(() => {
        spend.usd = session.usd === null ? null : session.usd - usdBefore;
      });
      stopReason = response.stopReason;
      spend.tokens = usageSchema.safeParse(response).data?.usage.totalTokens ?? null;
    } catch (error) {
      failure = signal.aborted ? null : classify(error, this.#profile.secrets);
      if (failure) this.#recorder.note('notice', failure.message);
    }
    signal.removeEventListener('abort', cancel);
    if (failure || signal.aborted) await Promise.all([this.stop(), cancelling]);
    this.#recorder.flush();
    return { text: this.#recorder.lastMessage, spend, failure, stopReason };
  }

  /** Ends the agent and everything that it started. False if it was not running. */
  async stop(): Promise<boolean> {
    const connection = this.#connection;
    await connection?.[Symbol.asyncDispose]();
    if (this.#connection === connection) this.#connection = this.#session = null;
    return connection !== null;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop();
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
    const policy = agentPolicy(this.#site, this.#profile.needs);
    const child = await this.#site.sandbox.launch(policy, 'exec "$@"', { args: this.#profile.command });
    const folders = [...policy.write, ...policy.read, '/tmp'];
    const connection = new AgentConnection(child, {
      onUpdate: (notification) => this.#onUpdate(notification),
      onPermission: (request) => {
        const objection = objectionTo(request.toolCall, folders);
        if (objection)
          this.#recorder.note('notice', `Denied "${request.toolCall.title ?? 'a tool call'}": ${objection}.`);
        return answer(request, objection === null);
      },
    });
    this.#connection = connection;
    signal.throwIfAborted();
    await connection.initialize();
    return connection;
  }

  async #openSession(connection: AgentConnection, key: string): Promise<Session> {
    this.#session = null;
    const id = await connection.handshake(async (agent) => {
      const { sessionId } = await agent.request('session/new', { cwd: this.#site.workspace.tree, mcpServers: [] });
      for (const [configId, value] of Object.entries(this.#profile.sessionOptions)) {
        await agent.request('session/set_config_option', { sessionId, configId, value });
      }
      return sessionId;
    });
    return (this.#session = { key, id, usd: null });
  }

  #onUpdate({ sessionId, update }: acp.SessionNotification): void {
    if (sessionId !== this.#session?.id) return;
    if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD')
      this.#session.usd = update.cost.amount;
    this.#recorder.update(update);
  }
}

export function classify(error: unknown, secrets: readonly string[]): AgentFailure {
  const { code, data } = (error ?? {}) as { code?: unknown; data?: unknown };
  const detail = data && JSON.stringify(data) !== '{}' ? ` ${JSON.stringify(data)}` : '';
  const message = redact(messageOf(error) + detail, secrets).slice(0, 4000);
  if (typeof code !== 'number') return { kind: 'process', message };
  if (code === -32000 || code === 401 || /\b401\b|unauthori[sz]ed|authenticat|api[ _-]?key/i.test(message))
    return { kind: 'login', message };
  return {
    kind:
      code === 429 || /\b429\b|rate[ _-]?limit|usage limit|too many requests/i.test(message)
        ? 'rate_limit'
        : 'provider',
    message,
  };
}

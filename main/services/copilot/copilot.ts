import { randomUUID } from 'node:crypto';
import type * as acp from '@agentclientprotocol/sdk';
import { classify } from '#main/runtime/agents/failure.ts';
import { answer } from '#main/runtime/agents/permissions.ts';
import { Recorder } from '#main/runtime/agents/recorder.ts';
import { ConversationBriefing } from '#main/runtime/memory/conversation-briefing.ts';
import { projectSpellings } from '#main/system/secrets/granted.ts';
import { Transcript } from '#main/system/store/transcript.ts';
import type { ApiEvent } from '#shared/api/contract.ts';
import type { Conversation } from '#shared/api/copilot.ts';
import { BelayError } from '#shared/errors.ts';
import type { ToolEvent } from '#shared/schemas/transcript.ts';
import { startCopilotAgent, type CopilotAgent } from './agent.ts';
import { openSession, type OpenSession } from './session.ts';
import { listRecords, readRecord, saveRecord, transcriptPath, type ConversationRecord } from './stored.ts';

interface Turn {
  recorder: Recorder;
  /** Set once the prompt is on its way. Updates before that are the replay of a loaded session. */
  session: string | null;
  requests: Map<string, { tool: ToolEvent; settle(allow: boolean | null): void }>;
  cancelled: boolean;
}

export interface CopilotHost {
  emit(event: ApiEvent): void;
  storedKeys(): Record<string, string>;
}

const idleMs = 10 * 60_000;
const cancelTimeoutMs = 3000;

/** One project's conversations. They share an agent process, which starts with the first message and ends when idle. */
export class Copilot {
  readonly #repo: string;
  readonly #host: CopilotHost;
  #agent: Promise<CopilotAgent> | null = null;
  #idleTimer: NodeJS.Timeout | undefined;
  readonly #sessions = new Map<string, OpenSession>();
  readonly #briefings = new Map<string, ConversationBriefing>();
  readonly #turns = new Map<string, Turn>();
  readonly #problems = new Map<string, string>();

  constructor(repo: string, host: CopilotHost) {
    this.#repo = repo;
    this.#host = host;
  }

  list(): Conversation[] {
    return listRecords(this.#repo).map((record) => this.#view(record));
  }

  create({ about, context }: Pick<ConversationRecord, 'about' | 'context'>): Conversation {
    const updated_at = new Date().toISOString();
    const record: ConversationRecord = {
      v: 1,
      id: randomUUID(),
      title: '',
      updated_at,
      about,
      context,
      session: null,
      model: null,
      models: [],
    };
    saveRecord(this.#repo, record);
    return this.#publish(record.id);
  }

  /** Resolves with the agent's last message. `shown` stands in the transcript for a prompt that Belay wrote. */
  async send(id: string, text: string, shown = text): Promise<string> {
    if (this.#turns.has(id))
      throw new BelayError('wrong_state', 'The agent is still answering. Wait, or cancel first.');
    const { title } = readRecord(this.#repo, id);
    using transcript = new Transcript(transcriptPath(this.#repo, id), () => this.#host.emit({ type: 'activity', id }));
    transcript.secrets = projectSpellings(this.#repo);
    const secrets = Object.values(this.#host.storedKeys());
    const turn: Turn = {
      recorder: new Recorder(transcript, secrets),
      session: null,
      requests: new Map(),
      cancelled: false,
    };
    clearTimeout(this.#idleTimer);
    this.#turns.set(id, turn);
    this.#problems.delete(id);
    turn.recorder.note('prompt', shown);
    this.#publish(id, {
      title: title || turn.recorder.clean(shown).replace(/\s+/g, ' ').slice(0, 80),
      updated_at: new Date().toISOString(),
    });
    try {
      const agent = await this.#liveAgent(id, turn);
      secrets.push(...agent.profile.secrets);
      const session = this.#sessions.get(id) ?? (await openSession(agent, this.#repo, readRecord(this.#repo, id)));
      this.#sessions.set(id, { ...session, preamble: turn.cancelled ? session.preamble : '' });
      if (!turn.cancelled) {
        turn.session = session.id;
        this.#publish(id, { session: session.id, models: session.models, model: session.model });
        const parts = [this.#brief(id, turn, text), session.preamble, text];
        await agent.connection.prompt(session.id, parts.filter(Boolean).join('\n\n---\n\n'));
      }
    } catch (error) {
      if (!turn.cancelled) this.#problems.set(id, classify(error, secrets).message);
    }
    if (turn.cancelled) turn.recorder.note('notice', 'You cancelled this.');
    turn.recorder.flush();
    this.#turns.delete(id);
    this.#publish(id);
    if (this.#turns.size === 0) this.#idleTimer = setTimeout(() => void this.close(), idleMs).unref();
    return turn.recorder.lastMessage;
  }

  answer(id: string, request: string, allow: boolean): void {
    this.#turns.get(id)?.requests.get(request)?.settle(allow);
  }

  async cancel(id: string): Promise<void> {
    const turn = this.#turns.get(id);
    if (!turn) return;
    turn.cancelled = true;
    for (const request of turn.requests.values()) request.settle(null);
    if (turn.session) (await this.#agent)?.connection.cancel(turn.session);
    setTimeout(() => void (this.#turns.get(id) === turn && turn.session && this.close()), cancelTimeoutMs).unref();
  }

  async setModel(id: string, model: string): Promise<void> {
    const session = this.#sessions.get(id);
    const connection = session && (await this.#agent)?.connection;
    if (session && connection?.alive) {
      await connection.handshake((agent) =>
        agent.request('session/set_config_option', { sessionId: session.id, configId: 'model', value: model }),
      );
      session.model = model;
    }
    this.#publish(id, { model });
  }

  isBusy(id?: string): boolean {
    return id ? this.#turns.has(id) : this.#turns.size > 0;
  }

  /** Ends the agent's process. The next message starts another. */
  async close(): Promise<void> {
    const agent = this.#agent;
    this.#agent = null;
    this.#sessions.clear();
    this.#briefings.clear();
    await (await agent?.catch(() => null))?.[Symbol.asyncDispose]();
  }

  async #liveAgent(id: string, turn: Turn): Promise<CopilotAgent> {
    if (this.#agent && !(await this.#agent.catch(() => null))?.connection.alive) await this.close();
    return (this.#agent ??= startCopilotAgent(this.#repo, this.#host.storedKeys(), {
      onUpdate: ({ sessionId, update }) => this.#turnOf(sessionId)?.[1].recorder.update(update),
      onPermission: (request) => this.#onPermission(request),
      mayRunPlugins: async (paths) =>
        (await this.#ask(id, turn, { kind: 'tool', id: 'plugins', tool: 'plugins', title: paths.join('\n') })) === true,
    }));
  }

  #brief(id: string, turn: Turn, message: string): string | undefined {
    const briefing = this.#briefings.get(id) ?? new ConversationBriefing();
    this.#briefings.set(id, briefing);
    const news = briefing.next(this.#repo, message);
    if (news) turn.recorder.note('notice', news.notice);
    return news?.text;
  }

  #turnOf(session: string): [string, Turn] | undefined {
    return [...this.#turns].find(([, turn]) => turn.session === session);
  }

  async #onPermission(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse> {
    const [id, turn] = this.#turnOf(request.sessionId) ?? [];
    const allow = id && turn ? await this.#ask(id, turn, turn.recorder.toolEvent(request.toolCall)) : null;
    return allow === null ? { outcome: { outcome: 'cancelled' } } : answer(request, allow);
  }

  /** The user's answer, or null if they cancelled the turn instead. */
  #ask(id: string, turn: Turn, tool: ToolEvent): Promise<boolean | null> {
    if (turn.cancelled) return Promise.resolve(null);
    return new Promise((resolve) => {
      const key = randomUUID();
      const settle = (allow: boolean | null): void => {
        turn.requests.delete(key);
        this.#publish(id);
        resolve(allow);
      };
      turn.recorder.flush();
      turn.requests.set(key, { tool, settle });
      this.#publish(id);
    });
  }

  #publish(id: string, changes?: Partial<ConversationRecord>): Conversation {
    const record = { ...readRecord(this.#repo, id), ...changes };
    if (changes) saveRecord(this.#repo, record);
    const conversation = this.#view(record);
    this.#host.emit({ type: 'conversation', repo: this.#repo, conversation });
    return conversation;
  }

  #view({ id, title, updated_at, about, model, models }: ConversationRecord): Conversation {
    const turn = this.#turns.get(id);
    const requests = [...(turn?.requests ?? [])].map(([key, { tool }]) => ({ id: key, tool }));
    return {
      id,
      title,
      updated_at,
      about,
      model,
      models,
      busy: !!turn,
      requests,
      problem: this.#problems.get(id) ?? null,
    };
  }
}

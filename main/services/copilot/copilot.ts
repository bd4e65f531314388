import { randomUUID } from 'node:crypto';
import type * as acp from '@agentclientprotocol/sdk';
import { planIn } from '#main/engine/modes/autodev/draft.ts';
import { classify, type AgentFailure } from '#main/runtime/agents/failure.ts';
import { answer } from '#main/runtime/agents/permissions.ts';
import { Recorder } from '#main/runtime/agents/recorder.ts';
import { endsTurn } from '#main/runtime/agents/turn-watch.ts';
import type { GatewayEvent } from '#main/runtime/gateway/gateway.ts';
import { ConversationBriefing } from '#main/runtime/memory/conversation-briefing.ts';
import { renderPrompt } from '#main/system/protocol/prompts.ts';
import { projectSpellings } from '#main/system/secrets/granted.ts';
import { withShortPaths } from '#main/system/store/home-paths.ts';
import { Transcript } from '#main/system/store/transcript.ts';
import { inPanel } from '#shared/advice.ts';
import type { ApiEvent } from '#shared/api/contract.ts';
import { trackRequest, type Conversation } from '#shared/api/copilot.ts';
import { BelayError } from '#shared/errors.ts';
import { contextAdvice, toolCallAdvice } from '#shared/wording/agents.ts';
import { startCopilotAgent, type CopilotAgent } from './agent.ts';
import { openSession, type OpenSession } from './session.ts';
import { listRecords, readRecord, saveRecord, transcriptPath, type ConversationRecord } from './stored.ts';
import { Turn } from './turn.ts';

export interface CopilotHost {
  emit(event: ApiEvent): void;
  storedKeys(): Record<string, string>;
}

const idleMs = 10 * 60_000;
const cancelTimeoutMs = 3000;

function withAdvice({ kind, message }: AgentFailure): string {
  return [message, kind === 'context' && contextAdvice, kind === 'malformed' && toolCallAdvice]
    .filter(Boolean)
    .join('\n');
}

/** Empty when there is nothing to propose. */
function proposeAgain(paths: string[]): string {
  if (paths.length === 0) return '';
  return `The user allowed your edit, but had saved ${paths.join(', ')} in the meantime, so it was not made. That was no denial. Read what they saved, and propose your edit again on top of it.`;
}

/** One project's conversations. They share an agent process, which starts with the first message and ends when idle. */
export class Copilot {
  readonly #repo: string;
  readonly #host: CopilotHost;
  #agent: Promise<CopilotAgent> | null = null;
  /** The same, once it has started. */
  #live: CopilotAgent | null = null;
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
    const turn = new Turn(new Recorder(transcript, secrets), () => this.#publish(id));
    clearTimeout(this.#idleTimer);
    this.#turns.set(id, turn);
    this.#problems.delete(id);
    turn.recorder.note('prompt', shown);
    this.#publish(id, {
      title: title || turn.recorder.clean(shown).replace(/\s+/g, ' ').slice(0, 80),
      updated_at: new Date().toISOString(),
    });
    try {
      const agent = (this.#live = await this.#liveAgent(turn));
      secrets.push(...agent.profile.secrets);
      const session = this.#sessions.get(id) ?? (await openSession(agent, this.#repo, readRecord(this.#repo, id)));
      this.#sessions.set(id, { ...session, preamble: turn.cancelled ? session.preamble : '' });
      if (!turn.cancelled) {
        turn.session = session.id;
        this.#publish(id, { session: session.id, models: session.models, model: session.model });
        const parts = [this.#brief(id, turn, text), session.preamble, text];
        let prompt = parts.filter(Boolean).join('\n\n---\n\n');
        while (prompt && !turn.cancelled) {
          await agent.connection.prompt(session.id, prompt);
          prompt = proposeAgain(turn.takeOutdated());
        }
      }
    } catch (error) {
      // Only the panel has a copilot.
      const cause = error instanceof BelayError ? inPanel(withShortPaths(error)).message : error;
      if (!turn.cancelled) this.#problems.set(id, classify(cause, secrets).message);
    }
    // The provider's own answer says more than the agent's error, and some agents end such a turn with none.
    if (turn.failure && !turn.cancelled && (this.#problems.has(id) || turn.halted))
      this.#problems.set(id, turn.recorder.clean(withAdvice(turn.failure)));
    turn.end();
    if (turn.cancelled) turn.recorder.note('notice', 'You cancelled this.');
    turn.recorder.flush();
    this.#turns.delete(id);
    this.#publish(id);
    if (this.#turns.size === 0) this.#idleTimer = setTimeout(() => void this.close(), idleMs).unref();
    return turn.recorder.lastMessage;
  }

  /** The plan is stored, so that it waits for a user who has gone elsewhere meanwhile. */
  async draftTrack(id: string): Promise<string> {
    const answered = this.send(id, renderPrompt('save-track', {}), trackRequest);
    const turn = this.#turns.get(id);
    const message = await answered;
    if (turn?.cancelled || this.#problems.has(id)) return '';
    const text = planIn(message);
    this.#publish(id, { plan: { text, at: new Date().toISOString() } });
    return text;
  }

  discardPlan(id: string): void {
    this.#publish(id, { plan: undefined });
  }

  answer(id: string, request: string, allow: boolean): void {
    this.#turns.get(id)?.answer(request, allow);
  }

  async cancel(id: string): Promise<void> {
    const turn = this.#turns.get(id);
    if (!turn) return;
    turn.cancelled = true;
    await this.#stop(id, turn);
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
    this.#agent = this.#live = null;
    for (const turn of this.#turns.values()) if (turn.session) turn.end();
    this.#sessions.clear();
    this.#briefings.clear();
    await (await agent?.catch(() => null))?.[Symbol.asyncDispose]();
  }

  async #liveAgent(turn: Turn): Promise<CopilotAgent> {
    if (this.#agent && !(await this.#agent.catch(() => null))?.connection.alive) await this.close();
    return (this.#agent ??= startCopilotAgent(this.#repo, this.#host.storedKeys(), {
      onUpdate: (notification) => this.#onUpdate(notification),
      onPermission: (request) => this.#onPermission(request),
      onGateway: (event) => this.#onGateway(event),
      mayRunPlugins: async (paths) =>
        (await turn.ask({ kind: 'tool', id: 'plugins', tool: 'plugins', title: paths.join('\n') })) === true,
    }));
  }

  async #stop(id: string, turn: Turn): Promise<void> {
    turn.end();
    if (turn.session) (await this.#agent)?.connection.cancel(turn.session);
    setTimeout(() => void (this.#turns.get(id) === turn && turn.session && this.close()), cancelTimeoutMs).unref();
  }

  #onUpdate({ sessionId, update }: acp.SessionNotification): void {
    const [id, turn] = [...this.#turns].find(([, it]) => it.session === sessionId) ?? [];
    if (!id || !turn) return;
    turn.see(update);
    const broken = turn.model.see(update);
    if (broken && !turn.halted) this.#halt(id, turn, broken);
    if (this.#live?.profile.endsInError?.(update)) turn.halted = true;
  }

  /** A request does not say which conversation it is for, but the failures that end a turn are the whole account's. */
  #onGateway(event: GatewayEvent): void {
    for (const [id, turn] of this.#turns) {
      if (turn.halted) continue;
      turn.failure = event.kind === 'failed' ? event.failure : null;
      const hopeless = this.#turns.size === 1 ? turn.model.hear(event) : null;
      if (hopeless) this.#halt(id, turn, hopeless);
      else if (event.kind === 'failed' && endsTurn(event)) this.#halt(id, turn, event.failure);
    }
  }

  #halt(id: string, turn: Turn, failure: AgentFailure): void {
    turn.failure = failure;
    turn.halted = true;
    void this.#stop(id, turn);
  }

  #brief(id: string, turn: Turn, message: string): string | undefined {
    const briefing = this.#briefings.get(id) ?? new ConversationBriefing();
    this.#briefings.set(id, briefing);
    const news = briefing.next(this.#repo, message);
    if (news) turn.recorder.note('notice', news.notice);
    return news?.text;
  }

  #turnOf(session: string): Turn | undefined {
    return [...this.#turns.values()].find((turn) => turn.session === session);
  }

  async #onPermission(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse> {
    const turn = this.#turnOf(request.sessionId);
    const allow = turn && this.#live ? await turn.decide(request.toolCall, this.#live) : null;
    return allow === null ? { outcome: { outcome: 'cancelled' } } : answer(request, allow);
  }

  #publish(id: string, changes?: Partial<ConversationRecord>): Conversation {
    const record = { ...readRecord(this.#repo, id), ...changes };
    if (changes) saveRecord(this.#repo, record);
    const conversation = this.#view(record);
    this.#host.emit({ type: 'conversation', repo: this.#repo, conversation });
    return conversation;
  }

  #view({ id, title, updated_at, about, model, models, plan }: ConversationRecord): Conversation {
    const turn = this.#turns.get(id);
    return {
      id,
      title,
      updated_at,
      about,
      model,
      models,
      plan,
      busy: !!turn,
      requests: turn?.requests ?? [],
      problem: this.#problems.get(id) ?? null,
    };
  }
}

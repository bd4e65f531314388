import { parse, stringify } from 'devalue';
import type { Answer } from '#shared/api/contract.ts';
import { beatMs, panelProtocol, sessionPath, socketPath } from '#shared/api/panel.ts';
import type { PageMessage, PanelEvent, ServerMessage } from '#shared/api/panel.ts';
import { limits } from '#shared/limits.ts';

export type LinkState = 'connecting' | 'connected' | 'lost' | 'refused';

interface Listeners {
  onEvent: (event: PanelEvent) => void;
  onState: (state: LinkState) => void;
}

const firstPauseMs = 250;
const longestPauseMs = 4000;
const usualPatienceMs = 3 * beatMs;

/** The page's line to `belay serve`. When it breaks, calls wait, and events go on from the last one that came. */
export class Connection {
  readonly #token: string | null;
  readonly #listeners: Listeners;
  readonly #unanswered = new Map<string, { text: string; resolve: (answer: Answer) => void }>();
  #socket: WebSocket | null = null;
  #seq: number | null = null;
  #pauseMs = firstPauseMs;
  #patienceMs = usualPatienceMs;

  constructor(token: string | null, listeners: Listeners) {
    this.#token = token;
    this.#listeners = listeners;
    void this.#stayConnected();
  }

  async call(area: string, method: string, input: unknown): Promise<Answer> {
    const id = crypto.randomUUID();
    const text = stringify({ type: 'call', id, area, method, input } satisfies PageMessage);
    // The server would hang up on it, at every attempt.
    if (new Blob([text]).size > limits.panelMessageBytes) {
      const message = `That is more than the ${limits.panelMessageBytes / 1024 ** 2} MB that the panel takes at once.`;
      return { problem: { code: 'usage', message } };
    }
    this.#socket?.send(text);
    return new Promise((resolve) => this.#unanswered.set(id, { text, resolve }));
  }

  async #stayConnected(): Promise<void> {
    while (this.#token) {
      const headers = { authorization: `Bearer ${this.#token}` };
      const session = await fetch(sessionPath, { headers, signal: AbortSignal.timeout(beatMs) }).catch(() => null);
      if (session?.status === 401) break;
      if (session?.ok) await this.#converse(this.#token);
      this.#listeners.onState('lost');
      await new Promise((resolve) => setTimeout(resolve, this.#pauseMs));
      this.#pauseMs = Math.min(2 * this.#pauseMs, longestPauseMs);
    }
    this.#listeners.onState('refused');
  }

  /** Resolves when the socket has closed, or fallen silent. */
  async #converse(token: string): Promise<void> {
    const query = this.#seq === null ? '' : `?after=${this.#seq}`;
    const socket = new WebSocket(`ws://${location.host}${socketPath}${query}`, [panelProtocol, token]);
    let silence: ReturnType<typeof setTimeout> | undefined;
    await new Promise<unknown>((end) => {
      const listen = (): void => {
        clearTimeout(silence);
        // More patient each time, in case it was one large answer on a slow line.
        silence = setTimeout(() => end((this.#patienceMs *= 2)), this.#patienceMs);
      };
      listen();
      socket.onclose = end;
      socket.onopen = () => {
        this.#socket = socket;
        this.#pauseMs = firstPauseMs;
        for (const { text } of this.#unanswered.values()) socket.send(text);
        this.#listeners.onState('connected');
      };
      socket.onmessage = ({ data }: MessageEvent<string>) => {
        listen();
        this.#receive(parse(data) as ServerMessage);
      };
    });
    clearTimeout(silence);
    this.#socket = null;
    socket.close();
  }

  #receive(message: ServerMessage): void {
    if (message.type === 'behind') return location.reload();
    if (message.type === 'answer') {
      const { id, answer } = message;
      this.#socket?.send(stringify({ type: 'received', id } satisfies PageMessage));
      this.#unanswered.get(id)?.resolve(answer);
      this.#unanswered.delete(id);
      if (this.#unanswered.size === 0) this.#patienceMs = usualPatienceMs;
      return;
    }
    this.#seq = message.seq;
    if (message.type === 'event') this.#listeners.onEvent(message.event);
  }
}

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

const firstRetryDelayMs = 250;
const maxRetryDelayMs = 4000;
const defaultSilenceTimeoutMs = 3 * beatMs;

/** The page's WebSocket to `belay serve`. While it is down, calls wait. Events resume after the last one received. */
export class Connection {
  readonly #token: string | null;
  readonly #listeners: Listeners;
  readonly #unanswered = new Map<string, { text: string; resolve: (answer: Answer) => void }>();
  #socket: WebSocket | null = null;
  #seq: number | null = null;
  #retryDelayMs = firstRetryDelayMs;
  #silenceTimeoutMs = defaultSilenceTimeoutMs;

  constructor(token: string | null, listeners: Listeners) {
    this.#token = token;
    this.#listeners = listeners;
    void this.#stayConnected();
  }

  async call(area: string, method: string, input: unknown): Promise<Answer> {
    const id = crypto.randomUUID();
    const text = stringify({ type: 'call', id, area, method, input } satisfies PageMessage);
    // The server closes the socket on a message this large, and each reconnection would send it again.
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
      if (session?.ok) await this.#runSocket(this.#token);
      this.#listeners.onState('lost');
      await new Promise((resolve) => setTimeout(resolve, this.#retryDelayMs));
      this.#retryDelayMs = Math.min(2 * this.#retryDelayMs, maxRetryDelayMs);
    }
    this.#listeners.onState('refused');
  }

  /** Resolves when the socket has closed, or fallen silent. */
  async #runSocket(token: string): Promise<void> {
    const query = this.#seq === null ? '' : `?after=${this.#seq}`;
    const socket = new WebSocket(`ws://${location.host}${socketPath}${query}`, [panelProtocol, token]);
    let silence: ReturnType<typeof setTimeout> | undefined;
    await new Promise<unknown>((end) => {
      const listen = (): void => {
        clearTimeout(silence);
        // The timeout doubles each time, in case the silence was one large answer on a slow network.
        silence = setTimeout(() => end((this.#silenceTimeoutMs *= 2)), this.#silenceTimeoutMs);
      };
      listen();
      socket.onclose = end;
      socket.onopen = () => {
        this.#socket = socket;
        this.#retryDelayMs = firstRetryDelayMs;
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
      if (this.#unanswered.size === 0) this.#silenceTimeoutMs = defaultSilenceTimeoutMs;
      return;
    }
    this.#seq = message.seq;
    if (message.type === 'event') this.#listeners.onEvent(message.event);
  }
}

import { parse, stringify } from 'devalue';
import type { RawData, WebSocket } from 'ws';
import { z } from 'zod';
import type { Transport } from '#shared/api/client.ts';
import type { Answer } from '#shared/api/contract.ts';
import { beatMs, type PageMessage, type PanelEvent, type ServerMessage } from '#shared/api/panel.ts';
import { toProblem } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import { Backlog } from './backlog.ts';

const pageMessageSchema: z.ZodType<PageMessage> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('call'), id: z.uuid(), area: z.string(), method: z.string(), input: z.unknown() }),
  z.object({ type: z.literal('received'), id: z.uuid() }),
]);
const notUnderstood = 1007;

function readMessage(data: RawData): PageMessage | null {
  try {
    return pageMessageSchema.parse(parse((data as Buffer).toString()));
  } catch {
    return null;
  }
}

function send(socket: WebSocket, message: ServerMessage): void {
  // A page that has stopped reading loses nothing by this: it catches up when it connects again.
  if (socket.bufferedAmount > limits.panelUnsentBytes) socket.terminate();
  else socket.send(stringify(message));
}

/** Carries calls and events for every admitted page, so that a broken connection loses and repeats nothing. */
export class Pages {
  readonly #api: Transport;
  readonly #sockets = new Set<WebSocket>();
  readonly #backlog = new Backlog(limits.panelBacklog);
  /** By call id, until the page says that it has the answer. */
  readonly #answers = new Map<string, Promise<Answer>>();

  constructor(api: Transport) {
    this.#api = api;
  }

  emit(event: PanelEvent): void {
    const numbered = this.#backlog.add(event);
    for (const socket of this.#sockets) send(socket, { type: 'event', ...numbered });
  }

  /** `after` is the last event that the page has had, if it has been connected before. */
  admit(socket: WebSocket, after: number | null): void {
    socket.on('error', () => socket.terminate());
    const missed = this.#backlog.after(after ?? this.#backlog.seq);
    if (!missed) return send(socket, { type: 'behind' });
    for (const numbered of missed) send(socket, { type: 'event', ...numbered });

    const beat = (): void => send(socket, { type: 'beat', seq: this.#backlog.seq });
    beat();
    const beating = setInterval(beat, beatMs);
    this.#sockets.add(socket);
    socket.on('close', () => {
      clearInterval(beating);
      this.#sockets.delete(socket);
    });
    socket.on('message', (data) => {
      const message = readMessage(data);
      if (!message) socket.close(notUnderstood, 'Not a message of the panel');
      else if (message.type === 'received') this.#answers.delete(message.id);
      else void this.#answer(socket, message);
    });
  }

  async #answer(socket: WebSocket, { id, area, method, input }: Extract<PageMessage, { type: 'call' }>): Promise<void> {
    const answer = this.#answers.get(id) ?? this.#api(area, method, input);
    this.#answers.set(id, answer);
    // A page that is closed in the middle of a call never comes back for its answer.
    const [oldest = ''] = this.#answers.keys();
    if (this.#answers.size > limits.panelBacklog) this.#answers.delete(oldest);
    try {
      send(socket, { type: 'answer', id, answer: await answer });
    } catch (error) {
      send(socket, { type: 'answer', id, answer: { problem: toProblem(error) } });
    }
  }
}

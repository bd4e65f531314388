import type { Answer, ApiEvent } from './contract.ts';

// What `belay serve` and its page say over their WebSocket. Messages are written with devalue, since JSON would drop
// an `undefined`, which is how a setting is cleared.

/** A browser can set no header on a WebSocket but its subprotocols, so the token follows this one in that list. */
export const panelProtocol = 'belay';
export const socketPath = '/api';
/** Answers 204 to a good bearer token. A page is never told why its WebSocket was refused, so it asks here. */
export const sessionPath = '/session';
/** The server is never silent for longer, which is how a page notices a tunnel that has died without closing. */
export const beatMs = 10_000;

export interface Toast {
  type: 'toast';
  id: string;
  repo: string;
  title: string;
  body: string;
}
export type PanelEvent = ApiEvent | Toast;

export type PageMessage =
  /** A call that is sent again under the same id is answered again, and runs only once. */
  | { type: 'call'; id: string; area: string; method: string; input: unknown }
  /** The answer has arrived, so the server can forget it. */
  | { type: 'received'; id: string };

export type ServerMessage =
  | { type: 'answer'; id: string; answer: Answer }
  | { type: 'event'; seq: number; event: PanelEvent }
  /** The page now has every event up to `seq`. It names its last `seq` when it connects again. */
  | { type: 'beat'; seq: number }
  /** The page has missed more than the server kept, and must load afresh. */
  | { type: 'behind' };

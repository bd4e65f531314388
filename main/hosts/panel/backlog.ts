import type { PanelEvent } from '#shared/api/panel.ts';

export interface NumberedEvent {
  seq: number;
  event: PanelEvent;
}

/** These events tell a thing's whole state, or only that there is more to read, so the latest one is enough. */
function subjectOf(event: PanelEvent): string | null {
  if (event.type === 'campaign') return event.campaign.id;
  if (event.type === 'conversation') return event.conversation.id;
  return event.type === 'activity' || event.type === 'damaged' || event.type === 'toast' ? event.id : null;
}

/** The events that a page needs after being away. One campaign takes up at most three entries. */
export class Backlog {
  readonly #capacity: number;
  readonly #events = new Map<string | number, NumberedEvent>();
  #seq = 0;
  #lastDropped = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get seq(): number {
    return this.#seq;
  }

  add(event: PanelEvent): NumberedEvent {
    const numbered = { seq: ++this.#seq, event };
    const subject = subjectOf(event);
    const key = subject === null ? numbered.seq : `${event.type} ${subject}`;
    // Deleted first, so that the map stays in the order of `seq`.
    this.#events.delete(key);
    this.#events.set(key, numbered);
    for (const [oldest, { seq }] of this.#events) {
      if (this.#events.size <= this.#capacity) break;
      this.#events.delete(oldest);
      this.#lastDropped = seq;
    }
    return numbered;
  }

  /** Null if some of them have been dropped. */
  after(seq: number): NumberedEvent[] | null {
    return seq < this.#lastDropped ? null : [...this.#events.values()].filter((event) => event.seq > seq);
  }
}

import { messageOf } from '#shared/errors.ts';
import { squeue, type Listed, type Unavailable } from './commands.ts';

export interface Answer {
  /** On the clock of `performance.now`. An answer says nothing of what was done after it was asked for. */
  askedAt: number;
  jobs: Listed[] | Unavailable;
}

const shortestGapMs = 5000;
const longestGapMs = 30_000;
/** The scheduler takes a moment to give a new job its reason. */
const settleMs = 1000;

/** Asks the controller about all jobs at once, and less often while nothing happens. */
export class Queue {
  readonly #ask: typeof squeue;
  #latest: Answer | null = null;
  #asking = false;
  #askedAt = -Infinity;
  #dueAt = 0;
  #gapMs = shortestGapMs;

  constructor(ask = squeue) {
    this.#ask = ask;
  }

  /** The latest answer. It never waits, and starts a query if one is due. */
  look(signal: AbortSignal): Answer | null {
    if (!this.#asking && performance.now() >= this.#dueAt) void this.#query(signal);
    return this.#latest;
  }

  /** For when a job has been submitted or has ended. */
  hurry(): void {
    const now = performance.now();
    const soon = Math.max(now + settleMs, this.#askedAt + shortestGapMs);
    // With no query for a long while, there was no job to ask about.
    this.#dueAt = now - this.#dueAt > settleMs ? soon : Math.min(this.#dueAt, soon);
    this.#gapMs = shortestGapMs;
  }

  async #query(signal: AbortSignal): Promise<void> {
    const askedAt = (this.#askedAt = performance.now());
    this.#asking = true;
    this.#dueAt = askedAt + this.#gapMs;
    this.#gapMs = Math.min(longestGapMs, this.#gapMs * 1.5);
    const jobs = await this.#ask(signal).catch((error: unknown) => ({ problem: messageOf(error) }));
    if (!signal.aborted) this.#latest = { askedAt, jobs };
    this.#asking = false;
  }
}

/** Every lane of this process shares it. */
export const queue = new Queue();

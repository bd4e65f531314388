import type { Ledger } from '#main/system/store/ledger.ts';

const tickMs = 1000;
// A longer gap between ticks means that the machine slept, or that the runner was suspended.
const shortestSleepMs = 5000;

/** Records the time for which the runner stood still, so that it does not count towards the limit on hours. */
export class SleepWatch implements Disposable {
  /** Called on waking. */
  onWake: () => void = () => {};
  readonly #ledger: Pick<Ledger, 'append' | 'state'>;
  readonly #timer = setInterval(() => this.look(), tickMs).unref();
  #lastLook = Date.now();

  constructor(ledger: Pick<Ledger, 'append' | 'state'>) {
    this.#ledger = ledger;
  }

  /** To be called before the time is judged, since on waking the timer may not be first. */
  look(): void {
    const now = Date.now();
    const ms = now - this.#lastLook - tickMs;
    this.#lastLook = now;
    if (ms < shortestSleepMs || this.#ledger.state.status !== 'running') return;
    this.onWake();
    try {
      this.#ledger.append({ type: 'slept', ms });
    } catch {
      // On a full disk the director's own next row fails too, and ends the campaign in order.
    }
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
  }
}

import type { Clock } from '#main/system/platform/clock.ts';
import type { LaneLedger } from '#main/system/store/lane-ledger.ts';

const tickMs = 1000;
// A longer gap between ticks means that the machine slept, or that the runner was suspended.
const shortestSleepMs = 5000;

/** Records the time for which the runner stood still, so that it does not count towards the limit on hours. */
export class SleepWatch implements Disposable {
  /** What to call on waking, by lane. */
  readonly onWake = new Map<number, () => void>();
  readonly #ledger: LaneLedger;
  readonly #clock: Clock;
  readonly #timer: Disposable;
  #lastCheck: number;

  constructor(ledger: LaneLedger, clock: Clock) {
    this.#ledger = ledger;
    this.#clock = clock;
    this.#lastCheck = clock.now();
    this.#timer = clock.every(tickMs, () => this.check());
  }

  /** Call this before judging the elapsed time, since on waking other code may run before the timer does. */
  check(): void {
    const now = this.#clock.now();
    const ms = now - this.#lastCheck - tickMs;
    this.#lastCheck = now;
    if (ms < shortestSleepMs || this.#ledger.state.status !== 'running') return;
    for (const wake of this.onWake.values()) wake();
    try {
      this.#ledger.append({ type: 'slept', ms });
    } catch {
      // On a full disk the director's own next row fails too, and ends the campaign in order.
    }
  }

  [Symbol.dispose](): void {
    this.#timer[Symbol.dispose]();
  }
}

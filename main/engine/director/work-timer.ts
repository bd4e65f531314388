import type { Clock } from '#main/system/platform/clock.ts';

const tickMs = 100;
// A longer gap between ticks means that the machine slept, or that the runner was suspended.
const longestTickMs = 2000;

/** Counts the agent's working time in one turn, and says when its allowance is used up. */
export class WorkTimer implements Disposable {
  readonly #controller = new AbortController();
  readonly #allowanceMs: number;
  readonly #clock: Clock;
  #workedMs = 0;
  #lastTick = 0;
  #isWorking = (): boolean => true;
  #timer: Disposable | undefined;

  constructor(clock: Clock, allowanceMs: number) {
    this.#clock = clock;
    this.#allowanceMs = allowanceMs;
  }

  get expired(): AbortSignal {
    return this.#controller.signal;
  }

  start(isWorking = this.#isWorking): void {
    this.#isWorking = isWorking;
    this.#lastTick = this.#clock.monotonic();
    this.#timer = this.#clock.every(tickMs, () => {
      this.#count();
      if (this.#workedMs >= this.#allowanceMs) this.#controller.abort();
    });
  }

  stop(): number {
    if (this.#timer) this.#count();
    this.#timer?.[Symbol.dispose]();
    this.#timer = undefined;
    return Math.ceil(this.#workedMs);
  }

  [Symbol.dispose](): void {
    this.stop();
  }

  #count(): void {
    const now = this.#clock.monotonic();
    if (this.#isWorking()) this.#workedMs += Math.min(now - this.#lastTick, longestTickMs);
    this.#lastTick = now;
  }
}

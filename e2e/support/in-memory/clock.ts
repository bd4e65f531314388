import type { Clock } from '#main/system/platform/clock.ts';

/** A clock that moves only when it is told to, or is waited on. */
export class TestClock implements Clock {
  #now = Date.UTC(2030, 0, 5, 22);
  readonly #timers = new Set<{ ms: number; due: number; tick: () => void }>();

  now() {
    return this.#now;
  }

  monotonic() {
    return this.#now;
  }

  async sleep(ms: number, signal: AbortSignal) {
    signal.throwIfAborted();
    this.advance(ms);
  }

  every(ms: number, tick: () => void) {
    const timer = { ms, due: this.#now + ms, tick };
    this.#timers.add(timer);
    return { [Symbol.dispose]: () => void this.#timers.delete(timer) };
  }

  /** Lets time pass and timers fire, until `signal` aborts if that comes first. */
  advance(ms: number, signal?: AbortSignal) {
    const end = this.#now + ms;
    while (!signal?.aborted) {
      const [timer] = [...this.#timers].toSorted((a, b) => a.due - b.due);
      if (!timer || timer.due > end) {
        this.#now = end;
        return;
      }
      this.#now = Math.max(this.#now, timer.due);
      timer.due = this.#now + timer.ms;
      timer.tick();
    }
  }

  /** Time passes and no timer fires, as when the machine sleeps. */
  suspend(ms: number) {
    this.#now += ms;
  }
}

import { setTimeout as delay } from 'node:timers/promises';

/** All that the engine knows of time, so that a test can let a night pass at once. */
export interface Clock {
  /** The wall clock, in milliseconds since the epoch. */
  now(): number;
  /** Milliseconds that only go up, whatever is done to the wall clock. */
  monotonic(): number;
  sleep(ms: number, signal: AbortSignal): Promise<void>;
  every(ms: number, tick: () => void): Disposable;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  sleep: (ms, signal) => delay(ms, undefined, { signal }),
  every(ms, tick) {
    const timer = setInterval(tick, ms);
    return { [Symbol.dispose]: () => clearInterval(timer) };
  },
};

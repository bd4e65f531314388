import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { systemClock } from '#main/system/platform/clock.ts';
import { WorkTimer } from './work-timer.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('it counts from its start, and expires when the allowance is used', () => {
  using clock = new WorkTimer(systemClock, 10_000);
  vi.advanceTimersByTime(60_000);
  clock.start();
  vi.advanceTimersByTime(9900);
  expect(clock.expired.aborted).toBe(false);
  vi.advanceTimersByTime(100);
  expect([clock.expired.aborted, clock.stop()]).toEqual([true, 10_000]);
});

test('a night of sleep costs two seconds', () => {
  using clock = new WorkTimer(systemClock, 10_000);
  clock.start();
  vi.advanceTimersByTime(1000);
  // Time passes, and no timer fires.
  const awake = performance.now.bind(performance);
  using _slept = vi.spyOn(performance, 'now').mockImplementation(() => awake() + 8 * 3_600_000);
  vi.advanceTimersByTime(100);
  expect([clock.expired.aborted, clock.stop()]).toEqual([false, 3000]);
});

test('once stopped, it counts nothing and leaves no timer', () => {
  const clock = new WorkTimer(systemClock, 10_000);
  clock.start();
  vi.advanceTimersByTime(250);
  clock.stop();
  vi.advanceTimersByTime(60_000);
  expect([clock.stop(), vi.getTimerCount()]).toEqual([250, 0]);
});

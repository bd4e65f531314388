import { expect, test } from 'vitest';
import { resolveSettings } from '#shared/schemas/settings.ts';
import { waitAfter } from './backoff.ts';

const hour = 3_600_000;

/** Every wait, in seconds, for a failure that never ends. */
function waitsFor(failure, limits = {}) {
  const settings = resolveSettings({ limits });
  const waits = [];
  for (let now = 0; ;) {
    const circumstances = { settings, now, elapsedMs: now, hoursLeftMs: 8 * hour - now };
    const wait = waitAfter(failure, { count: waits.length, sinceMs: 0 }, circumstances);
    if (wait === null) return waits;
    waits.push(wait / 1000);
    now += wait;
  }
}

const minutesIn = (waits) => Math.round(waits.reduce((sum, wait) => sum + wait, 0) / 60);

test('an outage is waited for as long as a lack of progress, and a limit for the rest of the night', () => {
  expect([minutesIn(waitsFor({ kind: 'outage' })), minutesIn(waitsFor({ kind: 'rate_limit' }))]).toEqual([29, 473]);
  expect(waitsFor({ kind: 'rate_limit' }, { wait_minutes: 1 })).toEqual([5, 30]);
});

test('a reset time is honoured if it comes within the night', () => {
  expect(waitsFor({ kind: 'rate_limit', retryAt: 2 * hour }).slice(0, 2)).toEqual([7201, 30]);
  expect(waitsFor({ kind: 'rate_limit', retryAt: 9 * hour })).toEqual([]);
});

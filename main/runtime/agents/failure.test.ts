import { expect, test } from 'vitest';
import { classify } from './failure.ts';
import { resetTimeIn } from '../gateway/reset-time.ts';

test.for([
  [-32000, 'Authentication required', undefined, 'login'],
  [-32603, 'Token refresh failed: 400', undefined, 'login'],
  [429, 'Slow down, API key 123', undefined, 'rate_limit'],
  [-32603, 'Rate limit reached for this API key', undefined, 'rate_limit'],
  [-32603, 'You exceeded your current quota, please check your plan and billing details.', undefined, 'billing'],
  [-32603, 'Please check your plan and billing details. Please retry in 20s.', { status: 429 }, 'rate_limit'],
  [-32603, 'Selected model is at capacity. Please try a different model.', undefined, 'outage'],
  [-32603, 'You will regain access on 2027-01-01 at 00:00 UTC.', undefined, 'rate_limit'],
  [-32603, 'stream disconnected before completion', undefined, 'outage'],
  [503, 'Try later', undefined, 'outage'],
  [429, 'insufficient_quota', undefined, 'billing'],
  [-32603, 'The prompt has 512 images', undefined, 'provider'],
  [undefined, 'It exited, and its last words were: rate limit', undefined, 'process'],
] as const)('%s "%s" %j is %s', ([code, message, data, kind]) => {
  expect(classify(Object.assign(new Error(message), { code, data }), []).kind).toBe(kind);
});

test.for([
  ['2 seconds', 2000],
  ['3 days', 3 * 86_400_000],
] as const)('a usage limit that lifts in %s says when', ([words, ms]) => {
  const before = Date.now();
  const { kind, retryAt } = classify(
    Object.assign(new Error(`Usage limit reached. Try again in ${words}.`), { code: -32603 }),
    [],
  );
  expect(kind).toBe('rate_limit');
  expect(retryAt - ms).toSatisfy((at) => at >= before && at <= Date.now());
});

const now = new Date(2026, 11, 25, 22, 0).getTime();
const minutes = (count: number) => now + count * 60_000;

test.for([
  ['Suggested retry after 7200s.', minutes(120)],
  ['Your quota will reset after 1h30m0s.', minutes(90)],
  ['Try again in 2 days 3 hours, 1 minute', minutes(51 * 60 + 1)],
  ['Please try again in 250ms.', now + 250],
  ['{"retryAfter":60}', minutes(1)],
  [`{"resets_at":${minutes(5) / 1000}}`, minutes(5)],
  [`usage limit reached|${minutes(5) / 1000}`, minutes(5)],
  [`It resets at ${new Date(minutes(7)).toISOString()}`, minutes(7)],
  ['Try again at 11:30 PM.', minutes(91)],
  ['You will regain access on 2027-01-01 at 08:00 UTC.', Date.parse('2027-01-01T08:00Z')],
  ['resets 12am', minutes(121)],
  ['Try again at Dec 27th, 2026 10:00 PM.', minutes(48 * 60 + 1)],
  ['Try again at 9:55 PM.', undefined],
  ['Try again in a moment, with 5 more credits', undefined],
] as const)('the reset time in "%s"', ([message, time]) => {
  expect(resetTimeIn(message, now)).toBe(time);
});

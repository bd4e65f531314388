import { expect, test } from 'vitest';
import { failureOfAnswer } from './failure.ts';

const now = Date.parse('2026-12-25T22:00:00Z');
const inTwoHours = now + 7_200_000;
const quota = 'You exceeded your current quota, please check your plan and billing details.';
const unified = (status) => ({
  'anthropic-ratelimit-unified-status': status,
  'anthropic-ratelimit-unified-reset': `${inTwoHours / 1000}`,
});

test.for([
  [429, { message: quota, type: 'insufficient_quota', code: 'insufficient_quota' }, {}, 'billing', undefined],
  [
    429,
    { message: quota, status: 'RESOURCE_EXHAUSTED', details: [{ retryDelay: '7200s' }] },
    {},
    'rate_limit',
    inTwoHours,
  ],
  [
    400,
    { type: 'invalid_request_error', message: 'Your credit balance is too low to access the API.' },
    {},
    'billing',
    undefined,
  ],
  [
    400,
    { type: 'invalid_request_error', message: 'You will regain access on 2027-01-01 at 00:00 UTC.' },
    {},
    'rate_limit',
    Date.parse('2027-01-01T00:00Z'),
  ],
  [429, { type: 'usage_limit_reached', resets_at: inTwoHours / 1000 }, {}, 'rate_limit', inTwoHours],
  [429, { type: 'usage_not_included' }, {}, 'billing', undefined],
  [429, { type: 'rate_limit_error' }, unified('rejected'), 'rate_limit', inTwoHours],
  [429, { type: 'rate_limit_error' }, { ...unified('allowed'), 'retry-after': '3' }, 'rate_limit', now + 3000],
  [429, {}, { 'retry-after': new Date(inTwoHours).toUTCString() }, 'rate_limit', inTwoHours],
  [429, { status: 'RESOURCE_EXHAUSTED', details: [{ reason: 'MODEL_CAPACITY_EXHAUSTED' }] }, {}, 'outage', undefined],
  [429, { code: 'server_is_overloaded', message: 'Selected model is at capacity.' }, {}, 'outage', undefined],
  [529, { type: 'overloaded_error' }, {}, 'outage', undefined],
  [400, { status: 'INVALID_ARGUMENT', details: [{ reason: 'API_KEY_INVALID' }] }, {}, 'login', undefined],
  [401, { type: 'server_error' }, {}, 'login', undefined],
  [403, { status: 'PERMISSION_DENIED', message: 'The API key’s project has no access' }, {}, 'provider', undefined],
  [404, { type: 'api_error', message: 'model not found, rate limit aside' }, {}, 'provider', undefined],
  [402, 'Pay up', {}, 'billing', undefined],
])('%i %j %j is %s', ([status, error, headers, kind, retryAt]) => {
  const failure = failureOfAnswer(status, headers, JSON.stringify({ error }), now);
  expect([failure.kind, failure.retryAt]).toEqual([kind, retryAt]);
});

test('an answer that is not JSON is judged by its status, and quoted', () => {
  expect(failureOfAnswer(502, {}, '<h1>Bad Gateway</h1>\n')).toEqual({
    kind: 'outage',
    message: 'The provider answered 502: <h1>Bad Gateway</h1>',
  });
});

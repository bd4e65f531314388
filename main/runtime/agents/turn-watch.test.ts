import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { TurnWatch } from './turn-watch.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function watching(builtIn = true) {
  const watch = new TurnWatch({ builtIn, gateway: builtIn && {} }, { usd: Infinity, tokens: Infinity }, 0);
  const update = (body) => watch.see(body);
  let calls = 0;
  return Object.assign(watch, {
    fail: (failure) => watch.hear({ kind: 'failed', metered: true, failure: { message: 'No', ...failure } }),
    call: (title, rawOutput = '', status = 'completed') =>
      update({ sessionUpdate: 'tool_call', toolCallId: `${calls++}`, title, rawOutput, status }),
  });
}

test('a silent model is an outage, but a slow command or an unknown agent’s silence is not', () => {
  using silent = watching();
  using busy = watching();
  using unknown = watching(false);
  busy.call('make', '', 'in_progress');
  vi.advanceTimersByTime(10 * 60_000);
  expect([silent, busy, unknown].map((it) => it.failure(null)?.kind)).toEqual(['outage', undefined, undefined]);
});

test('after sleep, a stream that stays dead is given up within a minute, and one that lives is left alone', () => {
  using dead = watching(false);
  using alive = watching(false);
  for (const watch of [dead, alive]) watch.wake();
  alive.call('ls');
  vi.advanceTimersByTime(60_000);
  expect([dead.failure(null)?.message, alive.cut.aborted]).toEqual([expect.stringContaining('woke'), false]);
});

test('an agent’s own retries are not work, and are cut off only when they go on', () => {
  using watch = watching();
  const retry = () => watch.fail({ kind: 'outage' });
  for (let count = 0; count < 3; count++) retry();
  expect(watch.working).toBe(false);
  watch.call('ls');
  for (let count = 0; count < 3; count++) retry();
  expect(watch.cut.aborted).toBe(false);
  retry();
  expect([watch.cut.aborted, watch.failure(null)?.kind]).toEqual([true, 'outage']);
});

test.for([
  [{ kind: 'billing' }, true],
  [{ kind: 'rate_limit', retryAt: Date.now() + 3_600_000 }, true],
  [{ kind: 'rate_limit' }, false],
  [{ kind: 'provider' }, false],
])('the provider’s %j cuts the turn off at once: %s', ([failure, cut]) => {
  using watch = watching();
  watch.fail(failure);
  expect([watch.cut.aborted, watch.failure({ kind: 'login', message: 'Its own words' }).kind]).toEqual([
    cut,
    failure.kind,
  ]);
});

test('the login is not blamed on the agent’s word, when the provider has not refused it', () => {
  using watch = watching();
  const message = 'This account requires setting the GOOGLE_CLOUD_PROJECT env var.';
  expect(watch.failure({ kind: 'login', message })).toEqual({ kind: 'provider', message });
});

test.for([
  ['one call with one result', () => ['ls', 'same'], 10],
  ['two calls in turn', (index) => [index % 2 ? 'test' : 'edit', 'same'], 20],
  ['one call whose result changes', (index) => ['status', `${index}%`], 30],
  ['a test run after each different edit', (index) => [index % 2 ? 'test' : `edit ${index}`, 'same'], 500],
])('repetition: %s', ([, callAt, expected]) => {
  using watch = watching();
  let count = 0;
  while (!watch.cut.aborted && count < 500) watch.call(...callAt(count++));
  expect(count).toBe(expected);
});

import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { TurnWatch } from './turn-watch.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function watching(builtIn = true) {
  const readSign = (event) => (event.from === 'extension' ? event.params : null);
  const watch = new TurnWatch({ builtIn, readSign }, { usd: Infinity, tokens: Infinity }, 0);
  const update = (body) => watch.see({ from: 'update', update: body });
  let calls = 0;
  return Object.assign(watch, {
    sign: (params) => watch.see({ from: 'extension', params }),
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
  const retry = () => watch.sign({ kind: 'retrying', failure: { kind: 'outage', message: 'down' } });
  for (let count = 0; count < 3; count++) retry();
  expect(watch.working).toBe(false);
  watch.call('ls');
  for (let count = 0; count < 3; count++) retry();
  expect(watch.cut.aborted).toBe(false);
  retry();
  expect([watch.cut.aborted, watch.failure(null)?.kind]).toEqual([true, 'outage']);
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

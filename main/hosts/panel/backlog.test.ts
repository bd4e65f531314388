import { expect, test } from 'vitest';
import { Backlog } from './backlog.ts';

const activity = (id: string) => ({ type: 'activity', id }) as const;
const signIn = { type: 'sign_in', url: 'https://example.com' } as const;

test('keeps the latest event about each thing, and every other event, in order', () => {
  const backlog = new Backlog(10);
  for (const event of [activity('a'), signIn, activity('b'), signIn, activity('a')]) backlog.add(event);
  expect(backlog.after(0).map(({ seq }) => seq)).toEqual([2, 3, 4, 5]);
  expect(backlog.after(4)).toEqual([{ seq: 5, event: activity('a') }]);
  expect(backlog.after(5)).toEqual([]);
});

test('says so when a page has missed an event that was dropped', () => {
  const backlog = new Backlog(2);
  for (const id of ['a', 'b', 'c']) backlog.add(activity(id));
  expect(backlog.after(0)).toBeNull();
  expect(backlog.after(1)).toHaveLength(2);
});

import { createElement } from 'react';
import { renderToString } from 'react-dom/server';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { hasUnsavedDrafts, readDraft, useDraft, type Draft } from './drafts.ts';

const stored = new Map<string, string>();
let full = false;

beforeEach(() => {
  stored.clear();
  full = false;
  vi.stubGlobal('localStorage', {
    getItem: (key: string) => stored.get(key) ?? null,
    removeItem: (key: string) => stored.delete(key),
    setItem(key: string, text: string) {
      if (full) throw new DOMException('No room', 'QuotaExceededError');
      stored.set(key, text);
    },
  });
});
afterEach(() => vi.unstubAllGlobals());

/** Each call is a new component, as after a visit to another place. */
function mount<T>(key: string, initial: T): Draft<T> {
  let draft!: Draft<T>;
  renderToString(createElement(() => void (draft = useDraft(key, initial))));
  return draft;
}

test('a draft outlives its component until it is discarded, and leaves other drafts alone', () => {
  mount('goal', '').set('Add a cache');
  mount('form', { hours: 8 }).set({ hours: 2 });
  expect(mount('goal', '')).toMatchObject({ value: 'Add a cache', changed: true });
  mount('goal', '').discard();
  expect(mount('goal', '')).toMatchObject({ value: '', changed: false });
  expect(mount('form', { hours: 8 }).value).toEqual({ hours: 2 });
});

test('emptying a text is a change, and typing the original back is none', () => {
  mount('plan', 'one').set('');
  expect(mount('plan', 'one')).toMatchObject({ value: '', changed: true });
  mount('plan', 'one').set('one');
  expect(stored.size).toBe(0);
  expect(mount('plan', 'two')).toMatchObject({ value: 'two', changed: false });
});

test('a damaged entry counts as no draft', () => {
  stored.set('draft goal', '{"half');
  expect(mount('goal', 'first')).toMatchObject({ value: 'first', changed: false });
});

test('a draft that the storage has no room for is kept in the page, and stored once there is room', () => {
  full = true;
  mount('goal', '').set('long');
  expect([readDraft('goal'), hasUnsavedDrafts()]).toEqual(['long', true]);
  full = false;
  mount('goal', '').set('longer');
  expect([stored.get('draft goal'), hasUnsavedDrafts()]).toEqual(['"longer"', false]);
});

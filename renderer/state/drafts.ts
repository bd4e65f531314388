import { useMemo, useSyncExternalStore } from 'react';

// A draft is whatever the user has typed and neither sent nor discarded. Each has an entry of its own in the page's
// local storage, so it outlives a reload, and a tab that changes one draft cannot overwrite another.

const prefix = 'draft ';
/** Changes that the storage had no room for. They last until the page is closed. */
const unsaved = new Map<string, string>();
const listeners = new Set<() => void>();

function textOf(key: string): string | null {
  return unsaved.get(key) ?? localStorage.getItem(prefix + key);
}

function parse<T>(text: string | null): T | undefined {
  try {
    return text === null ? undefined : (JSON.parse(text) as T);
  } catch {
    return undefined;
  }
}

/** For code that runs later than the render that it came from, such as after a request has been answered. */
export function readDraft<T>(key: string): T | undefined {
  return parse<T>(textOf(key));
}

export function writeDraft(key: string, value: unknown): void {
  const text = JSON.stringify(value);
  try {
    localStorage.setItem(prefix + key, text);
    unsaved.delete(key);
  } catch {
    unsaved.set(key, text);
  }
  listeners.forEach((listener) => listener());
}

export function discardDraft(key: string): void {
  unsaved.delete(key);
  localStorage.removeItem(prefix + key);
  listeners.forEach((listener) => listener());
}

/** Whether closing or reloading the page would lose a draft. */
export function hasUnsavedDrafts(): boolean {
  return unsaved.size > 0;
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  // The browser sends this for changes made in other tabs.
  window.addEventListener('storage', listener);
  return () => {
    listeners.delete(listener);
    window.removeEventListener('storage', listener);
  };
}

export interface Draft<T> {
  /** What was typed, or else the initial value. */
  value: T;
  set: (next: T) => void;
  /** Call it once the draft has been sent, or when the user throws it away. */
  discard: () => void;
  changed: boolean;
}

/**
 * Like `useState`, but kept across navigation and reloads, and shared by all tabs. The key names what the text is
 * for, with its repository or campaign: `hint ${id}`. The value must survive JSON.
 */
export function useDraft<T>(key: string, initial: T): Draft<T> {
  const read = (): string | null => textOf(key);
  const text = useSyncExternalStore(subscribe, read, read);
  const typed = useMemo(() => parse<T>(text), [text]);
  const initialText = JSON.stringify(initial);
  return {
    value: typed === undefined ? initial : typed,
    set: (next) => (JSON.stringify(next) === initialText ? discardDraft(key) : writeDraft(key, next)),
    discard: () => discardDraft(key),
    changed: typed !== undefined && text !== initialText,
  };
}

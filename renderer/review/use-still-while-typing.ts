import { useState, useSyncExternalStore } from 'react';
import type { Range } from './store.ts';

function subscribe(listener: () => void): () => void {
  document.addEventListener('focusin', listener);
  return () => document.removeEventListener('focusin', listener);
}

const isTyping = (): boolean => !!document.activeElement?.closest('[data-comment-form]');

/** A new commit replaces the diff, and the form with it. The rest of a sentence would then be taken for commands. */
export function useStillWhileTyping(range: Range): Range {
  const typing = useSyncExternalStore(subscribe, isTyping);
  const [held, hold] = useState(range);
  if (!typing && (held.from !== range.from || held.to !== range.to)) hold(range);
  return typing ? held : range;
}

import { useEffect, useMemo, useRef, useState } from 'react';
import useSWR from 'swr';
import type { ChangedFile, NotesChange, ReviewNotes } from '#shared/api/review.ts';
import { isActive, type CampaignState } from '#shared/ledger/state.ts';
import { changedNotes } from '#shared/policy/notes.ts';
import { api, useApiEvent } from '../api/client.ts';
import { reportFailure } from '../state/shell.ts';

export interface Notes extends ReviewNotes {
  /** Shows at once, and is taken back if it cannot be stored. */
  change: (change: NotesChange) => Promise<void>;
}

/** The reviewer's marks and comments, as every tab has them. */
export function useNotes(id: string): { notes?: Notes; error?: Error; retry: () => void } {
  const { data, error, mutate } = useSWR<ReviewNotes, Error>(['notes', id], () => api.review.notes({ id }));
  const [pending, setPending] = useState<NotesChange[]>([]);
  const queue = useRef<Promise<unknown>>(Promise.resolve());
  useApiEvent('notes', (event) => event.id === id && void mutate());
  const notes = useMemo(() => {
    const change = async (next: NotesChange): Promise<void> => {
      setPending((all) => [...all, next]);
      // In order, or a box that is ticked and unticked quickly could end up ticked.
      const stored = queue.current.then(() => api.review.changeNotes({ id, change: next }));
      queue.current = stored.catch(() => {});
      try {
        await mutate(await stored);
      } finally {
        setPending((all) => all.filter((it) => it !== next));
      }
    };
    return data && { ...pending.reduce(changedNotes, data), change };
  }, [id, data, pending, mutate]);
  return { notes, error: data ? undefined : error, retry: () => void mutate() };
}

/**
 * Opening the review counts as a look at the branch. Commits that arrive while it is open do not, and nor does a
 * reload while the agent is at work, so they stay new.
 */
export function useLook({ status, head }: CampaignState, notes: Notes | undefined): void {
  const looked = useRef(false);
  useEffect(() => {
    if (!notes || looked.current) return;
    looked.current = true;
    if (!isActive(status) || !notes.seen) reportFailure(notes.change({ kind: 'seen', tip: head.commit }));
  }, [status, head, notes]);
}

const versionOf = ({ after }: ChangedFile): string => (after ? `${after.mode} ${after.hash}` : 'deleted');

export const isViewed = (notes: ReviewNotes, file: ChangedFile): boolean => notes.viewed[file.path] === versionOf(file);

export function toggleViewed(notes: Notes, file: ChangedFile): void {
  const version = isViewed(notes, file) ? '' : versionOf(file);
  reportFailure(notes.change({ kind: 'viewed', path: file.path, version }));
}

import { useEffect, useMemo, useState } from 'react';
import useSWR, { type SWRResponse } from 'swr';
import useSWRImmutable from 'swr/immutable';
import type { ChangedFile, MergePreview, ReviewNotes } from '#shared/api/review.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { withSecrets } from '#shared/review.ts';
import { api } from '../api.ts';
import { reportFailure } from '../shell/store.ts';

export interface Notes extends ReviewNotes {
  change: (changes: Partial<ReviewNotes>) => void;
}

/** The reviewer's marks. Reading them counts as a look at the branch's present tip. */
export function useNotes(id: string, tip: string): Notes | undefined {
  const [notes, setNotes] = useState<ReviewNotes>();
  useEffect(() => {
    const look = async (): Promise<void> => {
      const stored = await api.review.notes({ id });
      const now = stored.seen === tip ? stored : { ...stored, seen: tip, seenBefore: stored.seen };
      setNotes(now);
      await api.review.saveNotes({ id, notes: now });
    };
    reportFailure(look());
  }, [id, tip]);
  return useMemo(() => {
    const change = (changes: Partial<ReviewNotes>): void => {
      if (!notes) return;
      setNotes({ ...notes, ...changes });
      reportFailure(api.review.saveNotes({ id, notes: { ...notes, ...changes } }));
    };
    return notes && { ...notes, change };
  }, [id, notes]);
}

const versionOf = ({ after }: ChangedFile): string => (after ? `${after.mode} ${after.hash}` : 'deleted');

export const isViewed = (notes: ReviewNotes, file: ChangedFile): boolean => notes.viewed[file.path] === versionOf(file);

export function toggleViewed(notes: Notes, file: ChangedFile): void {
  notes.change({ viewed: { ...notes.viewed, [file.path]: isViewed(notes, file) ? '' : versionOf(file) } });
}

export interface Range {
  id: string;
  from: string;
  to: string;
}

/** `scope` is `branch`, `new`, or a task's commit. */
export function rangeOf(
  { start, baseCommit, head, commits }: CampaignState,
  scope: string,
  seenBefore: string | null | undefined,
): Range {
  const index = commits.findIndex(({ commit }) => commit === scope);
  if (index !== -1) return { id: start.id, from: commits[index - 1]?.commit ?? start.base_commit, to: scope };
  return { id: start.id, from: (scope === 'new' && seenBefore) || baseCommit, to: head.commit };
}

/** `settled` is false until the search for secrets, which reads every changed line, has finished too. */
export function useChangedFiles(
  range: Range,
  shown: boolean,
): { files?: ChangedFile[]; error?: Error; settled: boolean; retry: () => void } {
  const { data, error, mutate } = useSWRImmutable<ChangedFile[], Error>(['files', range], () =>
    api.review.files(range),
  );
  const { data: secrets } = useSWRImmutable(data && shown && ['secrets', range], () => api.review.secrets(range));
  const files = useMemo(() => data && withSecrets(data, secrets ?? []), [data, secrets]);
  return { files, error, settled: secrets !== undefined, retry: () => void mutate() };
}

/** Read again whenever the window regains focus, since the user may have committed meanwhile. */
export function useMergePreview(
  { start: { id }, head, status }: CampaignState,
  through?: string,
): SWRResponse<MergePreview | null, Error> {
  return useSWR(['preview', id, head.commit, status, through], () => api.review.preview({ id, through }));
}

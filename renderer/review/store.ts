import { useEffect, useMemo, useState } from 'react';
import useSWR, { type SWRResponse } from 'swr';
import useSWRImmutable from 'swr/immutable';
import type { ChangedFile, LikelySecrets, MergePreview, ReviewNotes } from '#shared/api/review.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { withSecrets } from '#shared/policy/risks.ts';
import { api } from '../api/client.ts';
import { reportFailure } from '../state/shell.ts';

export interface Notes extends ReviewNotes {
  change: (changes: Partial<ReviewNotes>) => void;
}

/** The reviewer's marks. Reading them records that the user has seen the branch's current tip. */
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
  if (index !== -1)
    return { id: start.id, from: commits[index - 1]?.commit ?? commits[0]?.base ?? baseCommit, to: scope };
  return { id: start.id, from: (scope === 'new' && seenBefore) || baseCommit, to: head.commit };
}

export interface ChangedFiles {
  files?: ChangedFile[];
  /** `first`: only the leading files so far. `listed`: all of them. `searched`: secrets have been looked for too. */
  stage: 'first' | 'listed' | 'searched';
  error?: Error;
  /** The files can be reviewed all the same. */
  secretsError?: Error;
  secretsInHistory: LikelySecrets['inHistory'];
  retry: () => void;
}

/** Each stage waits for the one before, and the second until a diff is `shown`, so that they never compete. */
export function useChangedFiles(range: Range, shown: boolean): ChangedFiles {
  const first = useSWRImmutable<ChangedFile[], Error>(['first files', range], () => api.review.firstFiles(range));
  const all = useSWRImmutable<ChangedFile[], Error>((shown || first.data?.length === 0) && ['files', range], () =>
    api.review.files(range),
  );
  const secrets = useSWRImmutable<LikelySecrets, Error>(all.data && ['secrets', range], () =>
    api.review.secrets(range),
  );
  const listed = all.data ?? first.data;
  const files = useMemo(() => listed && withSecrets(listed, secrets.data?.paths ?? []), [listed, secrets.data]);
  return {
    files,
    stage: secrets.data ? 'searched' : all.data ? 'listed' : 'first',
    error: first.error ?? all.error,
    secretsError: secrets.error,
    secretsInHistory: secrets.data?.inHistory ?? [],
    retry: () => void Promise.all([first.mutate(), all.mutate(), secrets.mutate()]),
  };
}

/** Read again whenever the window regains focus, since the user may have committed meanwhile. */
export function useMergePreview(
  { start: { id }, head, status }: CampaignState,
  { through, into, wait }: { through?: string; into?: string; wait?: boolean },
): SWRResponse<MergePreview | null, Error> {
  return useSWR(!wait && ['preview', id, head.commit, status, through, into], () =>
    api.review.preview({ id, through, into }),
  );
}

export interface MergeTarget {
  /** The branch to merge into. Undefined while the base is gone and no other has been chosen. */
  into: string | undefined;
  branches: string[];
  /** What has become of the campaign's base. */
  base: 'there' | 'renamed' | 'gone';
  choose: (branch: string) => void;
}

/** The base, under the name that it has now, until the user chooses another branch. */
export function useMergeTarget({ start: { id, base } }: CampaignState, wait: boolean): MergeTarget {
  // A failure shows in the preview, which needs the same repository.
  const { data } = useSWR(!wait && ['targets', id], () => api.review.targets({ id }));
  const [chosen, choose] = useState<string>();
  const { branches, base: now } = data ?? { branches: [base], base };
  return {
    into: branches.find((branch) => branch === chosen) ?? now ?? undefined,
    branches,
    base: branches.includes(base) ? 'there' : now ? 'renamed' : 'gone',
    choose,
  };
}

import { useMemo, useState } from 'react';
import useSWR, { type SWRResponse } from 'swr';
import useSWRImmutable from 'swr/immutable';
import type { ChangedFile, LikelySecrets, MergePreview } from '#shared/api/review.ts';
import { landedMerge, leftToMerge } from '#shared/ledger/merges.ts';
import { baseOf, type CampaignState } from '#shared/ledger/state.ts';
import { withSecrets } from '#shared/policy/risks.ts';
import { api } from '../api/client.ts';

export interface Range {
  id: string;
  from: string;
  to: string;
}

/** `scope` is `branch`, `merged`, `new`, or a task's commit. Once a part is merged, `branch` is the rest. */
export function rangeOf(state: CampaignState, scope: string, lastLook: string | null | undefined): Range {
  const { start, baseCommit, head, commits } = state;
  const { id } = start;
  const index = commits.findIndex(({ commit }) => commit === scope);
  if (index !== -1) return { id, from: commits[index - 1]?.commit ?? commits[0]?.base ?? baseCommit, to: scope };
  const merged = leftToMerge(state).length > 0 ? landedMerge(state)?.tip : undefined;
  if (scope === 'merged' && merged)
    return { id, from: commits.find(({ commit }) => commit === merged)?.base ?? start.base_commit, to: merged };
  return { id, from: (scope === 'new' && lastLook) || merged || baseCommit, to: head.commit };
}

export interface ChangedFiles {
  /** What git compares. It leaves out whatever the branch took in from the base meanwhile. */
  range: Range;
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
export function useChangedFiles(wanted: Range, state: CampaignState, shown: boolean): ChangedFiles {
  const baseAt = (tip: string): string => state.commits.find(({ commit }) => commit === tip)?.base ?? tip;
  const tookInBase = baseAt(wanted.from) !== baseAt(wanted.to);
  const start = useSWRImmutable<string, Error>(tookInBase && ['diff start', wanted], () =>
    api.review.diffStart(wanted),
  );
  const range = { ...wanted, from: start.data ?? wanted.from };
  const known = !tookInBase || start.data !== undefined;
  const first = useSWRImmutable<ChangedFile[], Error>(known && ['first files', range], () =>
    api.review.firstFiles(range),
  );
  const all = useSWRImmutable<ChangedFile[], Error>(
    known && (shown || first.data?.length === 0) && ['files', range],
    () => api.review.files(range),
  );
  const secrets = useSWRImmutable<LikelySecrets, Error>(all.data && ['secrets', range], () =>
    api.review.secrets(range),
  );
  const listed = all.data ?? first.data;
  const files = useMemo(() => listed && withSecrets(listed, secrets.data?.paths ?? []), [listed, secrets.data]);
  return {
    range,
    files,
    stage: secrets.data ? 'searched' : all.data ? 'listed' : 'first',
    error: start.error ?? first.error ?? all.error,
    secretsError: secrets.error,
    secretsInHistory: secrets.data?.inHistory ?? [],
    retry: () => void Promise.all([start.mutate(), first.mutate(), all.mutate(), secrets.mutate()]),
  };
}

/** Read again whenever the window regains focus, since the user may have committed meanwhile. */
export function useMergePreview(
  { start: { id }, head, status, receipts, merge }: CampaignState,
  { through, into, wait }: { through?: string; into?: string; wait?: boolean },
): SWRResponse<MergePreview | null, Error> {
  return useSWR(!wait && ['preview', id, head.commit, status, receipts.length, merge?.intent.seq, through, into], () =>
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
export function useMergeTarget(state: CampaignState, wait: boolean): MergeTarget {
  const { id } = state.start;
  const base = baseOf(state);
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

import { useMemo } from 'react';
import useSWRImmutable from 'swr/immutable';
import { mostPlaces, type Attention, type Place } from '#shared/api/review.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { needsAPerson } from '#shared/policy/attention.ts';
import { slicesOf } from '#shared/policy/slices.ts';
import type { TriedMutant } from '#shared/proof/evidence.ts';
import { placeOf } from '#shared/wording/evidence.ts';
import { api } from '../api/client.ts';
import type { Range } from './store.ts';

/** A doubt or a mutant, and where it is. */
export type LineMark = { place: Place } & ({ doubt: Attention } | { mutant: TriedMutant });

export interface LineMarks {
  /** Those that have a line in the diff, by path. */
  byPath: Map<string, LineMark[]>;
  /** Where a place is in the diff. Null if it has changed since, and undefined until that is known. */
  locate: (place: Place) => Place | null | undefined;
  error?: Error;
}

const keyOf = ({ commit, line, path }: Place): string => `${commit} ${line} ${path}`;

function marksIn(state: CampaignState, { from, to }: Range): LineMark[] {
  const commits = state.commits.map(({ commit }) => commit);
  // The base may be a commit that the branch merged in, which is none of these.
  const shown = new Set<string | null>(commits.slice(commits.indexOf(from) + 1, commits.indexOf(to) + 1));
  const doubts = needsAPerson(state).flatMap((doubt) => {
    const place = placeOf(doubt);
    return place ? { place, doubt } : [];
  });
  const mutants = slicesOf(state.work.tasks).flatMap(([{ evidence, commit }]) =>
    (evidence?.mutation.mutants ?? []).map((mutant) => ({
      place: { commit, path: mutant.path, line: mutant.line },
      mutant,
    })),
  );
  return [...doubts, ...mutants].filter(({ place }) => shown.has(place.commit));
}

/** Lines of earlier commits are followed only once a diff is `shown`, so that this never delays it. */
export function useLineMarks(state: CampaignState, range: Range, shown: boolean): LineMarks {
  const { id, from, to } = range;
  const marks = useMemo(() => marksIn(state, { id, from, to }), [state, id, from, to]);
  const places = useMemo(
    () => marks.flatMap(({ place }) => (place.commit === to ? [] : place)).slice(0, mostPlaces),
    [marks, to],
  );
  const { data, error } = useSWRImmutable<Map<string, Place | null>, Error>(
    shown && places.length > 0 && ['follow', id, from, to, places.length],
    async () => {
      const followed = await api.review.follow({ id, to, places });
      return new Map(places.map((place, index) => [keyOf(place), followed[index] ?? null]));
    },
  );
  return useMemo(() => {
    const locate = (place: Place): Place | null | undefined => (place.commit === to ? place : data?.get(keyOf(place)));
    const byPath = new Map<string, LineMark[]>();
    for (const mark of marks) {
      const place = locate(mark.place);
      if (place?.line) byPath.set(place.path, [...(byPath.get(place.path) ?? []), { ...mark, place }]);
    }
    return { byPath, locate, error };
  }, [marks, data, error, to]);
}

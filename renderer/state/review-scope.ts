import { useEffect, useState } from 'react';
import type { CampaignState } from '#shared/ledger/state.ts';

let requested: string | null = null;

/** Makes the next review that opens start on this commit. */
export function requestCommit(commit: string): void {
  requested = commit;
}

export function useScope({ commits }: CampaignState): [string, (scope: string) => void] {
  const scope = useState(() => commits.find(({ commit }) => commit === requested)?.commit ?? 'branch');
  useEffect(() => {
    requested = null;
  }, []);
  return scope;
}

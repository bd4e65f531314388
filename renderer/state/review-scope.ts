import { useEffect, useEffectEvent, useRef, useState } from 'react';
import type { CampaignState } from '#shared/ledger/state.ts';
import { setDetails, useDetail, visitDetails } from './address.ts';

// What the review shows is in the address: `scope` is `new`, `merged` or a task's commit, and `file` is a path.

export function useScope({ commits }: CampaignState): [string, (scope: string) => void] {
  const wanted = useDetail('scope');
  const scope = ['new', 'merged', ...commits.map(({ commit }) => commit)].find((it) => it === wanted) ?? 'branch';
  return [scope, (next) => visitDetails({ scope: next === 'branch' ? undefined : next, file: undefined })];
}

/** A browser stops a page that changes its address much more often than this, as holding J down would. */
const addressPauseMs = 150;

/** The file that the user went to last. `show` is called for one that the address names, once it is among `files`. */
export function useCurrentFile<File extends { path: string }>(
  files: File[] | undefined,
  show: (file: File) => void,
): [File | undefined, (path: string) => void] {
  const addressed = useDetail('file');
  const scope = useDetail('scope');
  const [chosen, setChosen] = useState<{ path: string; scope?: string }>();
  const written = useRef<{ path?: string; scope?: string; at: number; timer?: number }>({ at: -Infinity });
  const wanted = files?.find((file) => file.path === addressed);
  const follow = useEffectEvent(() => {
    const own = written.current;
    if (own.path === addressed && own.scope === scope) return;
    clearTimeout(own.timer);
    Object.assign(own, { path: wanted?.path, scope });
    if (wanted) show(wanted);
  });
  const isListed = !!wanted;
  useEffect(() => follow(), [addressed, scope, isListed]);
  useEffect(() => () => clearTimeout(written.current.timer), []);

  const choose = (next: string): void => {
    const own = written.current;
    const write = (): void => {
      Object.assign(own, { path: next, scope, at: performance.now() });
      setDetails({ file: next });
    };
    setChosen({ path: next, scope });
    clearTimeout(own.timer);
    const wait = own.at + addressPauseMs - performance.now();
    if (wait > 0) own.timer = window.setTimeout(write, wait);
    else write();
  };
  return [files?.find((file) => file.path === chosen?.path && scope === chosen.scope), choose];
}

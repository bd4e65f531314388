import { useEffect, useState } from 'react';
import useSWR, { type SWRResponse } from 'swr';
import type { SavedResearch, Trial } from '#shared/api/research.ts';
import type { ResearchSpec } from '#shared/autoresearch/spec.ts';
import { api, useApiEvent } from '../api/client.ts';
import { useAction, type Action } from '../ui/use-action.ts';

export function useResearches(repo: string | null): SWRResponse<SavedResearch[], Error> {
  return useSWR(repo && ['researches', repo], () => api.research.list({ repo: repo ?? '' }));
}

export interface TrialRun extends Omit<Action, 'run'> {
  start: () => void;
  progress: string;
  /** Undefined once the measurement's settings differ from those that were tried. */
  result: Trial | undefined;
}

/** Tries a measurement. Leaving the view cancels it. */
export function useTrial(repo: string, spec: ResearchSpec | undefined): TrialRun {
  const { run, busy, problem } = useAction();
  const [progress, setProgress] = useState('');
  const [tried, setTried] = useState<{ key: string; result: Trial }>();
  const key = JSON.stringify({ ...spec, goal: null, experiments: null });
  useApiEvent('progress', ({ id, line }) => id === repo && setProgress(line.text));
  useEffect(() => (busy ? () => void api.research.cancelTrial({ repo }) : undefined), [busy, repo]);
  const start = (): void => {
    setProgress('Setting up, and taking the first measurement…');
    if (spec) run(async () => setTried({ key, result: await api.research.trial({ repo, research: spec }) }));
  };
  return { start, busy, problem, progress, result: tried?.key === key ? tried.result : undefined };
}

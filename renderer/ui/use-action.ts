import { useState } from 'react';
import { toProblem, type Problem } from '#shared/errors.ts';

export interface Action {
  run: (work: () => Promise<unknown>) => void;
  busy: boolean;
  problem: Problem | null;
}

/** Tracks something that the user asked for, so that its pane can show it working or failing. */
export function useAction(): Action {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<Problem | null>(null);
  const run = (work: () => Promise<unknown>): void => {
    setBusy(true);
    setProblem(null);
    work()
      .catch((error: unknown) => setProblem(toProblem(error)))
      .finally(() => setBusy(false));
  };
  return { run, busy, problem };
}

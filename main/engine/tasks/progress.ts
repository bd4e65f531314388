import type { LaneState } from '#shared/ledger/state.ts';
import type { Progress } from '../reports/progress.ts';

export function taskProgress({ work: { tasks, failures, track }, lane: { cursor }, verdicts }: LaneState): Progress {
  const failedGates = Object.values(verdicts).filter(({ verdict }) => verdict !== 'pass');
  const planning = track ? null : { id: '0', title: 'Draft the plan', step: 'plan' };
  return {
    completed: tasks.flatMap(({ id, title, proof, commit, note, evidence }) => {
      const rule = !evidence && (proof === 'proven' || proof === 'checked') ? ' by the earlier rule' : '';
      const summary = `${title} (${proof}${rule}${note ? `: ${note}` : ''})`;
      return proof && proof !== 'manual' ? { id, commit, summary } : [];
    }),
    current: cursor
      ? { id: cursor.task, title: tasks.find(({ id }) => id === cursor.task)?.title ?? '', step: cursor.step }
      : planning,
    failures: [
      ...failures.map(({ task, step, reason, output, failing }) => ({ task, step, reason, output, failing })),
      ...failedGates.map(({ gate, reason, tail, facts }) => ({
        task: null,
        step: gate,
        reason,
        output: tail,
        failing: facts.failures ?? null,
      })),
    ],
  };
}

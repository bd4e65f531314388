import { isMergeGate } from './actions.ts';
import type { Lane } from './lane.ts';
import type { Row } from './rows.ts';

export function foldJobs(lane: Lane, row: Row): void {
  if (row.type === 'slurm_job' && row.state === 'queued') lane.queued = row;
  else if (['slurm_job', 'receipt', 'resumed', 'ended'].includes(row.type)) lane.queued = undefined;
  // A merge is judged in another workspace.
  if (isMergeGate(row)) return;
  if (row.type === 'receipt' || row.type === 'ended') lane.jobs = undefined;
  if (row.type !== 'job_started') return;
  lane.jobs ??= { subject: row.subject, ids: [] };
  if (!lane.jobs.ids.includes(row.id)) lane.jobs.ids.push(row.id);
}

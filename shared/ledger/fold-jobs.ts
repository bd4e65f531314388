import { isMergeGate } from './actions.ts';
import type { Lane } from './lane.ts';
import type { Row } from './rows.ts';
import type { CampaignState } from './state.ts';

export function foldJobs({ lanes }: CampaignState, lane: Lane, row: Row): void {
  if (row.type === 'slurm_job' && row.state === 'queued') lane.queued = row;
  else if (['slurm_job', 'receipt'].includes(row.type)) lane.queued = undefined;
  // These rows speak for every lane.
  if (row.type === 'resumed' || row.type === 'ended') for (const it of lanes) it.queued = undefined;
  if (row.type === 'ended') for (const it of lanes) it.jobs = undefined;
  // A merge is judged in another workspace.
  if (isMergeGate(row)) return;
  if (row.type === 'receipt') lane.jobs = undefined;
  if (row.type !== 'job_started') return;
  lane.jobs ??= { subject: row.subject, ids: [] };
  if (!lane.jobs.ids.includes(row.id)) lane.jobs.ids.push(row.id);
}

import type { SlurmNews } from '../schemas/slurm.ts';

/** One sentence, with Slurm's own reason as Slurm spells it, so that it can be looked up. */
export function slurmWords({ job, state, detail }: SlurmNews): string {
  if (state === 'running') return `Slurm job ${job} is running on ${detail}.`;
  if (state === 'lost') return `${job ? `Slurm job ${job}` : 'A Slurm job'} was lost: ${detail}. Trying again.`;
  return `${queueWords({ job, detail })}.`;
}

/** Has no full stop, since a lane's activity goes on to say for how long. */
export function queueWords({ job, detail }: Pick<SlurmNews, 'job' | 'detail'>): string {
  if (!job) return `Waiting for Slurm to take the job: ${detail}`;
  return `Slurm job ${job} is waiting in the queue${detail === 'None' ? '' : `: ${detail}`}`;
}

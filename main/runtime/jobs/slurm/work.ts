import type { Place } from '../local.ts';
import type { Job, OutputListener } from '../job.ts';

// What the runner and the node agree on.

/** All that a node needs to run one job. It holds no secret: granted variables travel in the job's environment. */
export interface Work {
  job: Job;
  place: Omit<Place, 'sandbox' | 'memoryBytes'>;
  /** `memory_gb`, if it is set. The default depends on the node. */
  memoryGB: number | undefined;
}

export type Output = Parameters<OutputListener>;

export const spoolVariable = 'BELAY_SPOOL';
export const outputFile = (id: string): string => `${id}.output`;
export const resultFile = (id: string): string => `${id}.result`;

/** A node with nothing to run is given back after this long without a word from its runner. */
export const idleMs = 60_000;

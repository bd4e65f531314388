import { totalmem } from 'node:os';

/** The machine's memory in bytes, or the container's where that is less. */
export function machineMemory(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}

import { totalmem } from 'node:os';

export const GB = 1024 ** 3;

/** The machine's memory in bytes, or the container's where that is less. */
export function machineMemory(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}

/** `memory_gb` in bytes. A repository can lower the default. Only the user can raise it, up to all that there is. */
export function memoryLimit(repositoryGB = Infinity, userGB?: number): number {
  const most = machineMemory() * (userGB === undefined ? 0.75 : 1);
  return Math.floor(Math.min((userGB ?? repositoryGB) * GB, most));
}

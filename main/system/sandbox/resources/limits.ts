import { availableParallelism } from 'node:os';
import { machineMemory } from '../../platform/memory.ts';

/** What one sandbox may take of the machine, with all that runs in it. */
export interface ResourceLimits {
  memoryBytes: number;
  /** Each thread counts as one, as it does for the kernel. */
  processes: number;
  /** What must stay free on each disk that it writes. A small disk keeps a twentieth. */
  freeDiskBytes: number;
  priority: 'low' | 'normal';
}

/** Why a sandbox was ended. */
export interface Overrun {
  resource: 'memory' | 'processes' | 'disk';
  /** Completes "… was ended because". */
  reason: string;
}

export const GB = 1024 ** 3;

export const lowPriority = 10;

export function defaultLimits(): ResourceLimits {
  return {
    memoryBytes: Math.floor(machineMemory() * 0.75),
    // Runtimes size their thread pools by the cores, and test runners start one runtime for each core.
    processes: Math.max(4096, 256 * availableParallelism()),
    freeDiskBytes: 2 * GB,
    priority: 'low',
  };
}

/** `memory_gb` in bytes. A repository can lower the default. Only the user can raise it, up to all that there is. */
export function memoryLimit(repositoryGB: number | undefined, userGB: number | undefined): number {
  const [wanted, most] =
    userGB === undefined ? [repositoryGB ?? Infinity, defaultLimits().memoryBytes] : [userGB, machineMemory()];
  return Math.min(Math.round(wanted * GB), most);
}

export function sizeWords(bytes: number): string {
  return bytes < GB / 10 ? `${Math.round(bytes / 1024 ** 2)} MB` : `${Number((bytes / GB).toFixed(2))} GB`;
}

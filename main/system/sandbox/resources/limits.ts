import { availableParallelism } from 'node:os';
import { GB, memoryLimit } from '../../platform/memory.ts';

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

/** A third of an ordinary program's share. With less, a busy machine would push honest tests past their time limit. */
export const lowPriority = 5;

export function defaultLimits(): ResourceLimits {
  return {
    memoryBytes: memoryLimit(),
    // Runtimes size their thread pools by the cores, and test runners start one runtime for each core.
    processes: Math.max(4096, 256 * availableParallelism()),
    freeDiskBytes: 2 * GB,
    priority: 'low',
  };
}

export function sizeWords(bytes: number): string {
  return bytes < GB / 10 ? `${Math.round(bytes / 1024 ** 2)} MB` : `${Number((bytes / GB).toFixed(2))} GB`;
}

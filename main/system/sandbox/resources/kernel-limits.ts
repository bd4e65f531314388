import { release } from 'node:os';
import type { ResourceLimits } from './limits.ts';

/** Bash that has Linux hold a sandbox back between two of Belay's looks at it. */
export function kernelLimits({ processes }: ResourceLimits, kernel = release()): string {
  // Before 5.14 the count is of all the user's processes, and not of the sandbox's. Root is never held to it.
  const countsApart = kernel.localeCompare('5.14', 'en', { numeric: true }) >= 0;
  // If memory runs out all the same, the kernel kills in the sandbox first.
  const steps = ['echo 1000 >/proc/self/oom_score_adj'];
  // Above the cap, so that Belay sees the cap passed and can say so.
  if (countsApart) steps.push(`ulimit -u ${Math.ceil(processes * 1.25)}`);
  return `{ ${steps.join('; ')}; } 2>/dev/null`;
}

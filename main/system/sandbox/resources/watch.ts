import type { ChildProcess } from 'node:child_process';
import { freemem, totalmem } from 'node:os';
import { plural } from '#shared/text.ts';
import type { SandboxedProcess } from '../sandbox.ts';
import { watchDisks, type DiskRoom } from './disk-floor.ts';
import { GB } from '../../platform/memory.ts';
import { sizeWords, type Overrun, type ResourceLimits } from './limits.ts';
import { namespaceMeter } from './linux-usage.ts';
import { processTreeMeter, type Usage, type UsageMeter } from './usage.ts';

// The kernel's own limits do not serve. One on address space breaks Node, Go, Java and CUDA, which reserve far more than
// they use, and a cgroup needs root or a delegation. So Belay looks, more often as a limit comes nearer.

const fastestGrowthPerMs = (4 * GB) / 1000;
const shortestPauseMs = 25;
const longestPauseMs = 250;

function meterFor(pid: number, platform: NodeJS.Platform): UsageMeter {
  // On Windows the processes are another account's, and are not Belay's descendants.
  if (platform === 'win32') return () => null;
  return platform === 'linux' ? namespaceMeter(pid) : processTreeMeter(pid);
}

/** Kills a sandbox that goes past its limits, and leaves the reason on its process. `folders` are those that it writes. */
export function enforceLimits(
  child: ChildProcess,
  limits: ResourceLimits,
  folders: readonly string[],
  platform: NodeJS.Platform,
): SandboxedProcess {
  const watched: SandboxedProcess = child;
  if (child.pid === undefined) return watched;
  const meter = meterFor(child.pid, platform);
  const tightestDisk = watchDisks(folders, limits.freeDiskBytes);
  let timer: NodeJS.Timeout;

  function lookAgain(roomBytes: number, lastLookMs: number): void {
    const untilFull = Math.min(roomBytes / fastestGrowthPerMs, longestPauseMs);
    // Looking takes at most a tenth of the time, or one look a second.
    const pause = Math.max(shortestPauseMs, untilFull, Math.min(10 * lastLookMs, 1000));
    timer = setTimeout(() => void look(), pause).unref();
  }

  async function look(): Promise<void> {
    const began = performance.now();
    // Elsewhere the figure for free memory leaves out the caches, and is always low.
    const scarce = platform === 'linux' && freemem() < totalmem() * 0.03;
    const now = scarce ? { ...limits, memoryBytes: Math.min(limits.memoryBytes, totalmem() / 10) } : limits;
    const usage = (await meter(now)) ?? { memoryBytes: 0, processes: 0 };
    if (child.exitCode !== null || child.signalCode !== null || child.killed) return;
    const disk = tightestDisk();
    const overrun = overrunOf(usage, disk, limits) ?? (usage.memoryBytes > now.memoryBytes ? starving(usage) : null);
    if (overrun) {
      watched.overrun = overrun;
      child.kill('SIGKILL');
    } else {
      const room = Math.min(limits.memoryBytes - usage.memoryBytes, disk ? disk.free - disk.floor : Infinity);
      lookAgain(room, performance.now() - began);
    }
  }

  lookAgain(limits.memoryBytes, 0);
  return watched.once('exit', () => clearTimeout(timer));
}

function overrunOf(usage: Usage, disk: DiskRoom | undefined, limits: ResourceLimits): Overrun | null {
  if (usage.processes > limits.processes) {
    const reason = `it had more than ${plural(limits.processes, 'thread')} and processes at once`;
    return { resource: 'processes', reason };
  }
  if (usage.memoryBytes > limits.memoryBytes) {
    const reason = `it used more than the ${sizeWords(limits.memoryBytes)} of memory that \`memory_gb\` allows`;
    return { resource: 'memory', reason };
  }
  if (!disk || disk.free >= disk.floor) return null;
  return { resource: 'disk', reason: `the disk that holds ${disk.folder} had less than ${sizeWords(disk.floor)} free` };
}

/** Other programs, or other sandboxes, can leave less memory than `memory_gb`. */
function starving({ memoryBytes }: Usage): Overrun {
  return { resource: 'memory', reason: `the machine was running out of memory, and it held ${sizeWords(memoryBytes)}` };
}

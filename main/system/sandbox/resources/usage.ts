import { execa } from 'execa';
import type { ResourceLimits } from './limits.ts';

export interface Usage {
  memoryBytes: number;
  processes: number;
}

/** Reads what a sandbox uses now. A figure may be rough while it is under its limit. Null when there is none to be had. */
export type UsageMeter = (limits: ResourceLimits) => Promise<Usage | null> | Usage | null;

/** For a system with no PID namespace: the resident memory of a process, of its group, and of all that descends from them. */
export function processTreeMeter(leader: number): UsageMeter {
  return async () => {
    const { stdout, failed } = await execa('ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'pgid=', '-o', 'rss='], {
      reject: false,
    });
    if (failed) return null;
    const children = new Map<number, number[]>();
    const resident = new Map<number, number>();
    const members = new Set([leader]);
    for (const line of stdout.split('\n')) {
      const [pid = 0, parent = 0, group, kilobytes = 0] = line.trim().split(/\s+/).map(Number);
      resident.set(pid, kilobytes * 1024);
      if (!children.get(parent)?.push(pid)) children.set(parent, [pid]);
      if (group === leader) members.add(pid);
    }
    let memoryBytes = 0;
    for (const pid of members) {
      memoryBytes += resident.get(pid) ?? 0;
      for (const child of children.get(pid) ?? []) members.add(child);
    }
    return { memoryBytes, processes: members.size };
  };
}

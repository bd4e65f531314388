import { readdirSync, readFileSync, statfsSync, statSync, writeFileSync } from 'node:fs';
import { lowPriority, type ResourceLimits } from './limits.ts';
import { processTreeMeter, type Usage, type UsageMeter } from './usage.ts';

// A sandbox has a /proc of its own, which lists exactly its processes, however they were started. The user who made
// the sandbox can read that through its first process, with no privilege and no cgroup.

interface Inside {
  init: string;
  root: string;
  /** Its own file systems that are kept in memory: /tmp, /dev/shm, and one over each hidden folder. */
  inMemory: string[];
}

// What the kernel keeps for a file in memory, even an empty one.
const bytesPerFile = 1024;

/** `bubblewrap` is the id of the process that stays outside the sandbox. */
export function namespaceMeter(bubblewrap: number): UsageMeter {
  let inside: Inside | null = null;
  let yields = false;
  return (limits) => {
    try {
      inside ??= enter(bubblewrap);
      if (!inside) return null;
      yields ||= limits.priority === 'normal' || lowerSessionPriority(inside.init);
      return usageOf(inside, limits);
    } catch (error) {
      // A security module may keep even its owner from looking inside. Any other error is a sandbox starting or ending.
      const { code } = error as NodeJS.ErrnoException;
      return code === 'EACCES' || code === 'EPERM' ? processTreeMeter(bubblewrap)(limits) : null;
    }
  };
}

function enter(parent: number | string): Inside | null {
  const init =
    read(`/proc/${parent}/task/${parent}/children`).split(' ')[0] ||
    // Not every kernel lists children.
    processesIn('/proc').findLast((pid) => read(`/proc/${pid}/status`).includes(`\nPPid:\t${parent}\n`));
  if (!init) return null;
  const root = `/proc/${init}/root`;
  // This is the host's until bubblewrap has built the sandbox, and for good if `bwrap` is a script that starts it.
  if (statSync(`${root}/proc`).dev === statSync('/proc').dev) return enter(init);
  const hosts = new Set(tmpfsMounts('self').map(({ device }) => device));
  const topmost = new Map(tmpfsMounts(init).map(({ path, device }) => [path, device]));
  const inMemory = [...topmost].flatMap(([path, device]) => (hosts.has(device) ? [] : root + path));
  return { init, root, inMemory };
}

function tmpfsMounts(pid: string): { device: string; path: string }[] {
  return [...read(`/proc/${pid}/mountinfo`).matchAll(/^\d+ \d+ (\S+) \S+ (\S+) .* - tmpfs /gm)].map(
    ([, device = '', path = '']) => ({
      device,
      path: path.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8))),
    }),
  );
}

/** Where the kernel shares the processor by session, `nice` counts only within one. It takes ten such requests a second. */
function lowerSessionPriority(pid: string): boolean {
  try {
    writeFileSync(`/proc/${pid}/autogroup`, String(lowPriority));
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'EAGAIN';
  }
}

/** Counts only memory that cannot be given back: neither reserved addresses nor the cache of files on disk. */
function usageOf({ root, inMemory }: Inside, limits: ResourceLimits): Usage {
  const pids = processesIn(`${root}/proc`);
  if (pids.length > limits.processes) return { memoryBytes: 0, processes: pids.length };
  const files = inMemory.reduce((sum, path) => sum + bytesIn(path), 0);
  // A file in memory that a process has mapped shows in both figures.
  const total = (reports: string[]): number =>
    1024 * sumOf(reports, /^(?:RssAnon|VmSwap|Pss_Anon|SwapPss):\s+(\d+)/gm) +
    Math.max(files, 1024 * sumOf(reports, /^(?:RssShmem|Pss_Shmem):\s+(\d+)/gm));
  const statuses = pids.map((pid) => read(`${root}/proc/${pid}/status`));
  const processes = sumOf(statuses, /^Threads:\s+(\d+)/gm);
  const rough = total(statuses);
  if (rough <= limits.memoryBytes) return { memoryBytes: rough, processes };
  // That counted a page once for each forked process that shares it. The true shares take longer to read.
  const shares = pids.map((pid) => {
    const rollup = read(`${root}/proc/${pid}/smaps_rollup`);
    return rollup.includes('Pss_Anon') ? rollup : read(`${root}/proc/${pid}/status`);
  });
  return { memoryBytes: total(shares), processes };
}

function bytesIn(mount: string): number {
  try {
    const { blocks, bfree, bsize, files, ffree } = statfsSync(mount);
    return (blocks - bfree) * bsize + (files - ffree) * bytesPerFile;
  } catch {
    // A later mount covers it.
    return 0;
  }
}

function sumOf(reports: string[], figure: RegExp): number {
  return reports.flatMap((text) => [...text.matchAll(figure)]).reduce((sum, [, value]) => sum + Number(value), 0);
}

function processesIn(folder: string): string[] {
  return readdirSync(folder).filter((name) => /^\d+$/.test(name));
}

/** Empty once the process has gone. */
function read(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

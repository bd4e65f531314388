import { spawn, type ChildProcess } from 'node:child_process';
import type { Duplex } from 'node:stream';
import { closeDescriptorsAbove } from './descriptors.ts';

/** The command line that starts one of Belay's programs with only its standard streams and its channel open. */
export function withoutStrayDescriptors(command: [string, ...string[]], platform = process.platform): typeof command {
  // Git Bash cannot pass on Node's channel. No handle reaches a sandbox there, which is a logon of its own.
  if (platform === 'win32') return command;
  return ['bash', '--norc', '-c', `${closeDescriptorsAbove(3)}; exec "$@"`, 'belay', ...command];
}

/** Ends what a detached process left running when it died. */
export function endLeftovers(leader: number | undefined, platform = process.platform): void {
  // On Windows, Node keeps its children in a job that ends with it.
  if (!leader || platform === 'win32') return;
  try {
    process.kill(-leader, 'SIGKILL');
  } catch {
    // It left nothing running.
  }
}

// Prints each process that has left the group, but descends from one that has not.
const strays = `
{ parent[$1] = $2; if ($3 == group) member[$1] = 1 }
END {
  for (pid in parent) if (!(pid in member))
    for (up = parent[pid]; up > 1 && up in parent; up = parent[up]) if (up in member) { print pid; break }
}`;

// Descriptor 3 closes when the command's shell has gone, or Belay has.
const reaper = `(
  PATH=/usr/bin:/bin
  read -r <&3
  kill -KILL $(ps -A -o pid= -o ppid= -o pgid= | awk -v group=$$ '${strays}') 0
) </dev/null >/dev/null 2>&1 &`;

const lingeringOutputMs = 5000;

/**
 * For a system with no PID namespace: runs a bash command line whose process group, and whatever still descends from
 * it, is killed when the command ends, is killed, or loses Belay. A daemon that has left both survives.
 */
export function spawnReaped(command: string, options: { cwd: string; env: NodeJS.ProcessEnv }): ChildProcess {
  // Without `exec`: the command must outlast its shell, for its children to be found through it.
  const script = `${closeDescriptorsAbove(3)}\n${reaper}\nexec 3<&-\n${command}\nexit $?`;
  const child = spawn('/bin/bash', ['--norc', '-c', script], {
    ...options,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    detached: true,
  });
  const lifeline = (child.stdio[3] as Duplex).on('error', () => {});
  child.once('exit', () => {
    lifeline.end();
    // A surviving daemon holds the pipes open, so the `close` event would never come.
    const timer = setTimeout(() => child.stdio.forEach((stream) => stream?.destroy()), lingeringOutputMs);
    child.once('close', () => clearTimeout(timer));
  });
  return child;
}

import type { ChildProcess } from 'node:child_process';

// Bubblewrap dies with its parent only once it has set itself up. A sandbox whose runner is killed, or that is itself
// killed, in those first milliseconds would live on for good. So it also holds a pipe, and ends when that closes.

export const lifelineDescriptor = 3;

/** Bash that runs first in a sandbox. It signals only its own process group, and does nothing without the pipe. */
export const holdLifeline = `if { true <&${lifelineDescriptor}; } 2>/dev/null; then
  { read -r <&${lifelineDescriptor}; kill -KILL 0; } >/dev/null 2>&1 &
  exec ${lifelineDescriptor}<&-
fi`;

export function withLifeline(child: ChildProcess): ChildProcess {
  const lifeline = child.stdio[lifelineDescriptor]?.on('error', () => {});
  return child.once('exit', () => lifeline?.destroy());
}

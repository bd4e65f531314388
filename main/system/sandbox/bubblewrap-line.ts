import { statSync } from 'node:fs';
import { quote } from 'shell-quote';
import { BelayError } from '#shared/errors.ts';
import type { LimitedPolicy } from './sandbox.ts';

/** Checks the helper's command line for bubblewrap, and adds what the helper has no option for: devices and sizes. */
export function completeLine(
  command: string,
  { devices = [], asNobody, limits }: LimitedPolicy,
  program: string,
): string {
  // Matched by whole shell words, since a quoted path could contain the same text as these options.
  const words: string[] = command.match(/(?:'[^']*'|"'"|[^ '"])+/g) ?? [];
  // The helper leaves this out, and says nothing, where bubblewrap would not take it.
  if (!words.includes('--disable-userns')) throw unsafeBubblewrap(program);
  const dev = words.findIndex((word, index) => word === '--dev' && words[index + 1] === '/dev');
  if (dev < 0) throw new Error('The sandbox helper’s command line has no /dev to add to.');
  const ownDev = [
    ...devices.map((node) => quote(['--dev-bind', node, node])),
    // /dev is in memory too, and cannot be given a size.
    '--tmpfs',
    '/dev/shm --remount-ro /dev',
    // Otherwise System V shared memory is the host's, and outlives the sandbox.
    '--unshare-ipc',
    ...(asNobody ? ['--uid 65534 --gid 65534'] : []),
  ];
  const size = `--size ${Math.floor(limits.memoryBytes / 4)}`;
  return words
    .toSpliced(dev + 2, 0, ...ownDev)
    .map((word) => (word === '--tmpfs' ? `${size} ${word}` : word))
    .join(' ');
}

function unsafeBubblewrap(program: string): BelayError {
  const isSetuid = ((statSync(program, { throwIfNoEntry: false })?.mode ?? 0) & 0o4000) !== 0;
  const problem = isSetuid ? 'is installed setuid' : 'is older than bubblewrap 0.8';
  return new BelayError(
    'missing_wall',
    `${program} ${problem}, so a command could make a user namespace of its own and undo the sandbox’s read-only mounts. Put a bubblewrap of 0.8 or later, not setuid, first on your PATH. If your distribution has none, conda-forge does.`,
  );
}

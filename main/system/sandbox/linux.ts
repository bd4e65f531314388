import { SandboxManager } from '@anthropic-ai/sandbox-runtime';
import { quote } from 'shell-quote';
import which from 'which';
import { completeLine } from './bubblewrap-line.ts';
import { withHelperEnvironment } from './helper-environment.ts';
import { literal, startHelper } from './helper.ts';
import type { UnixBackend } from './unix.ts';

/** Found on the user's PATH: a launch has only the sandbox's. */
function program(): string {
  return which.sync('bwrap', { nothrow: true }) ?? 'bwrap';
}

export const bubblewrap: UnixBackend = {
  platform: 'linux',
  start: (onBlocked) =>
    withHelperEnvironment(
      () =>
        startHelper(
          {
            // The host's sockets are not mounted anyway, and Python's multiprocessing needs its own.
            network: { allowedDomains: [], deniedDomains: [], allowAllUnixSockets: true },
            filesystem: { denyRead: ['/'], allowWrite: [], denyWrite: [] },
            bwrapPath: program(),
          },
          onBlocked,
        ),
      mortalRelay(),
    ),
  prepare(policy) {
    const proxySockets = [SandboxManager.getLinuxHttpSocketPath(), SandboxManager.getLinuxSocksSocketPath()];
    return {
      denyRead: ['/', ...literal(policy.hidden)],
      allowRead: literal([...policy.read, ...proxySockets]),
      allowWrite: literal(policy.write),
      denyWrite: literal(policy.readOnly),
    };
  },
  complete: (command, policy) => completeLine(command, policy, program()),
};

/** The helper's host-side `socat` would die of a Ctrl-C and outlive a SIGKILL. A wrapper on the PATH reverses both. */
function mortalRelay(): Record<string, string> {
  const [setpriv, setsid, socat] = ['setpriv', 'setsid', 'socat'].map((tool) => which.sync(tool, { nothrow: true }));
  if (!setpriv || !setsid || !socat) return {};
  return { socat: `exec ${quote([setpriv, '--pdeathsig', 'TERM', setsid, socat])} "$@"` };
}

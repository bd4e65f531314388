import { SandboxManager } from '@anthropic-ai/sandbox-runtime';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { quote } from 'shell-quote';
import which from 'which';
import { literal, startHelper } from './helper.ts';
import type { UnixBackend } from './unix.ts';

export const bubblewrap: UnixBackend = {
  platform: 'linux',
  start: (onBlocked) =>
    withMortalRelay(() =>
      startHelper(
        {
          // The host's sockets are not mounted anyway, and Python's multiprocessing needs its own.
          network: { allowedDomains: [], deniedDomains: [], allowAllUnixSockets: true },
          filesystem: { denyRead: ['/'], allowWrite: [], denyWrite: [] },
          // Found on the user's PATH: a launch has only the sandbox's.
          bwrapPath: which.sync('bwrap', { nothrow: true }) ?? undefined,
        },
        onBlocked,
      ),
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
};

/** The helper's host-side `socat` would die of a Ctrl-C and outlive a SIGKILL. A wrapper on the PATH reverses both. */
async function withMortalRelay(start: () => Promise<void>): Promise<void> {
  const [setpriv, setsid, socat] = ['setpriv', 'setsid', 'socat'].map((tool) => which.sync(tool, { nothrow: true }));
  if (!setpriv || !setsid || !socat) return start();
  const folder = mkdtempSync(join(tmpdir(), 'belay-relay-'));
  const script = `#!/bin/sh\nexec ${quote([setpriv, '--pdeathsig', 'TERM', setsid, socat])} "$@"\n`;
  writeFileSync(join(folder, 'socat'), script, { mode: 0o700 });
  const path = process.env.PATH;
  process.env.PATH = `${folder}${delimiter}${path}`;
  try {
    await start();
  } finally {
    process.env.PATH = path;
    rmSync(folder, { recursive: true });
  }
}

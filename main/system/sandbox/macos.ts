import { SandboxManager, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { isInside } from '../platform/folders.ts';
import { helperScratch, literal, readsWithGitDirectory, startHelper } from './helper.ts';
import type { UnixBackend } from './unix.ts';

// Seatbelt filters the real file system, where bubblewrap builds a new one. So /dev is hidden like any other folder.
const devices = 'null zero random urandom tty fd stdin stdout stderr dtracehelper autofs_nowait'
  .split(' ')
  .map((name) => `/dev/${name}`);
// These are links into /private. As patterns they open the link alone, and not all that it leads to.
const rootLinks = ['/et[c]', '/tm[p]', '/va[r]'];
// Homebrew and MacPorts keep their servers' databases among their programs.
const serverData = ['/opt/homebrew/var', '/usr/local/var', '/opt/local/var'];

function session(socketFolders: string[], hosts: string[]): SandboxRuntimeConfig {
  return {
    // OpenCode and most test suites listen on the loopback, which here is the host's. The rehearsal reports that.
    network: { allowedDomains: [], deniedDomains: [], allowLocalBinding: true, allowUnixSockets: socketFolders },
    filesystem: { denyRead: ['/'], allowWrite: [], denyWrite: [] },
    // pip and go can check a certificate only by asking trustd. That fetches addresses which a certificate names, past
    // the proxy, so a sandbox with no other machine to reach does not get it.
    enableWeakerNetworkIsolation: hosts.some((host) => !/^(127\.0\.0\.1|localhost)(:|$)/.test(host)),
  };
}

export const seatbelt: UnixBackend = {
  platform: 'darwin',
  start: (onBlocked) => startHelper(session([], []), onBlocked),
  prepare(policy) {
    const { write, readOnly, hidden } = policy;
    // Sockets are a setting of the whole helper, which it reads as it wraps. The host's own stay out of reach.
    SandboxManager.updateConfig(session(write, policy.hosts));
    const open = [...readsWithGitDirectory(policy), ...write];
    const above = hidden.filter((folder) => open.some((path) => path !== folder && isInside(folder, path)));
    const whole = hidden.filter((path) => !above.includes(path));
    return {
      // Denying a folder by its path also denies the allowed paths under it. Denying it by a pattern does not.
      denyRead: ['/', ...above.map((folder) => `${folder}/*`), ...literal([...whole, ...serverData])],
      // In Seatbelt, permission to write does not include permission to read.
      allowRead: [...literal([...open, ...devices]), ...rootLinks],
      allowWrite: literal(write),
      // Denying reads does not deny writes, so hidden paths are listed here too.
      denyWrite: [...literal([...readOnly, ...whole]), ...helperScratch],
    };
  },
};

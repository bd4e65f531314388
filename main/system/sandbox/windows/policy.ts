import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { existsSync } from 'node:fs';
import { win32 } from 'node:path';
import { BelayError } from '#shared/errors.ts';
import { isInsideOn, systemFoldersOn } from '../../platform/folders.ts';
import { readsWithGitDirectory } from '../helper.ts';
import type { Policy } from '../sandbox.ts';
import { machine } from './install.ts';

const inAny = (folders: string[], path: string): boolean => folders.some((it) => isInsideOn('win32', it, path));

/** Every sandbox is one account there, and each rule is an entry for that account in a file's access list. */
export function sessionConfig(
  policy: Policy,
  programs: string[],
  { env = process.env, exists = existsSync }: { env?: NodeJS.ProcessEnv; exists?: (path: string) => boolean } = {},
): SandboxRuntimeConfig {
  // Rooted on a drive or a share: "/etc/ssh" would mean C:\etc\ssh.
  const real = (paths: string[]): string[] =>
    [...new Set(paths)].filter((path) => win32.parse(path).root.length > 1 && exists(path));
  const masked = real(policy.hidden).find((path) => inAny(policy.write, path));
  if (masked) {
    throw new BelayError(
      'missing_wall',
      `${masked} would configure the agent, and Windows cannot hide it from the agent without hiding it from git too. Remove it from the branch, or run Belay in WSL 2.`,
    );
  }
  const system = systemFoldersOn('win32', env);
  return {
    network: { allowedDomains: [], deniedDomains: [], allowLocalBinding: machine.allowLoopback },
    // No Windows name holds * or ?, so the helper reads none of these as a glob.
    filesystem: {
      // Every account can read the system's folders, and only an administrator could grant them.
      allowRead: real([...readsWithGitDirectory(policy), ...programs]).filter((path) => !inAny(system, path)),
      allowWrite: real(policy.write),
      // Denying the workspaces' folder would hide none: a writable folder is readable from every sandbox.
      denyRead: real(policy.hidden).filter((path) => path !== win32.dirname(policy.cwd)),
      denyWrite: real(policy.readOnly),
    },
    windows: { srtWin: machine.srtWin, proxyPortRange: machine.proxyPortRange },
  };
}

/** Windows programs find their home and scratch by other names, which would else lead to the shared account's. */
export function windowsVariables({ HOME, TMPDIR }: Policy['env']): Policy['env'] {
  const home = HOME && {
    USERPROFILE: HOME,
    APPDATA: win32.join(HOME, 'AppData', 'Roaming'),
    LOCALAPPDATA: win32.join(HOME, 'AppData', 'Local'),
  };
  // Without one, git would read settings that an agent had left in the account's profile.
  return { HOME: HOME ?? '/nonexistent', ...home, ...(TMPDIR && { TEMP: TMPDIR, TMP: TMPDIR }) };
}

import { existsSync, realpathSync } from 'node:fs';
import { delimiter, dirname, isAbsolute } from 'node:path';
import which from 'which';
import { isSystem, mountsFor } from './mounts.ts';

/** NixOS reaches its programs through links in /run and the home folder. A sandbox sees only what those lead to. */
export function followIntoSystem(folder: string): string {
  const real = isSystem(folder) || !existsSync(folder) ? folder : realpathSync(folder);
  return isSystem(real) ? real : folder;
}

/** The part of the user's PATH that every sandbox can see. */
function systemPath(): string[] {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute).map(followIntoSystem);
  return [...new Set([...folders.filter(isSystem), '/usr/bin', '/bin'])];
}

export function findInSystem(name: string): string | null {
  return which.sync(name, { nothrow: true, path: systemPath().join(delimiter) });
}

/** The system's bash, since one from elsewhere on the user's PATH would be hidden in the sandbox. */
export function systemBash(): string {
  return process.platform === 'win32' || existsSync('/bin/bash') ? '/bin/bash' : (findInSystem('bash') ?? 'bash');
}

/** What a sandbox needs to run git and the shell's own tools. The user's git is mounted only if the system has none. */
export function gitAndSystem(repo: string): { path: string[]; read: string[] } {
  const own = findInSystem('git') ? null : which.sync('git', { nothrow: true });
  if (!own) return { path: systemPath(), read: [] };
  return { path: [...systemPath(), dirname(realpathSync(own))], read: mountsFor(own, repo) };
}

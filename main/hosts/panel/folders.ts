import { existsSync, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve, sep } from 'node:path';
import type { FolderListing } from '#shared/api/desktop.ts';
import { limits } from '#shared/limits.ts';

function isReachableFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function namesOrNone(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isFile() ? [] : entry.name));
  } catch {
    return [];
  }
}

/** Completes a path as a shell would: `~` and a relative path start from the home folder. */
export function listFolders(typed: string): FolderListing {
  const path = resolve(homedir(), typed.trim().replace(/^~([\\/]|$)/, ''));
  const whole = /(^~?|[\\/])$/.test(typed.trim());
  const [folder, start] = whole ? [path, ''] : [dirname(path), basename(path).toLowerCase()];
  const names = namesOrNone(folder)
    .filter((name) => name.toLowerCase().startsWith(start) && (start !== '' || !name.startsWith('.')))
    .toSorted((a, b) => a.localeCompare(b));
  const entering = (it: string): string => join(it, sep);
  return {
    path,
    parent: dirname(folder) === folder ? null : entering(dirname(folder)),
    folders: names
      .slice(0, limits.foldersListed)
      .filter((name) => isReachableFolder(join(folder, name)))
      .map((name) => ({
        name,
        path: entering(join(folder, name)),
        repository: existsSync(join(folder, name, '.git')),
      })),
    cut: names.length > limits.foldersListed,
  };
}

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import type { WorkspaceFolders } from './layout.ts';

// Setup often installs git hooks: husky, lefthook, pre-commit, or a plain `git config core.hooksPath`. Some fail the whole
// install when they cannot. So setup's sandbox gets the git directory without its settings and hooks, and makes its own
// in their place. That place is the sandbox's private memory, so they are gone when it ends. Only Linux has such a place.

const configCopy = 'config.setup';
const realParts = ['HEAD', 'index', 'objects', 'packed-refs', 'refs', 'shallow', configCopy];

export function writeConfigForSetup({ gitDir }: WorkspaceFolders): void {
  const config = readFileSync(join(gitDir, 'config'), 'utf8');
  writeFileSync(join(gitDir, configCopy), config.replace(/^\s*hooksPath = .*\n/gim, ''));
}

/** What setup may read of the git directory. */
export function gitPartsForSetup({ gitDir }: WorkspaceFolders): string[] {
  return process.platform === 'linux' ? realParts.map((name) => join(gitDir, name)) : [gitDir];
}

export function withThrowawayGit({ gitDir }: WorkspaceFolders, command: string): string {
  if (process.platform !== 'linux') return command;
  return `(cd ${quote([gitDir])} && mkdir -p hooks info && cp ${configCopy} config)\n${command}`;
}

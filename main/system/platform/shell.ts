import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { win32 } from 'node:path';
import { quote } from 'shell-quote';
import { BelayError } from '#shared/errors.ts';

// Every script is bash on every platform, so a project's commands and the canary are written once.

/**
 * Git for Windows, found from its `git.exe`, which is in `cmd`, `bin` or `mingw64\bin`. The `bash` on a Windows PATH
 * is usually WSL's, which would run outside the sandbox.
 */
export function findGitBash(
  gits: readonly string[],
  exists: (path: string) => boolean = existsSync,
): { root: string; bash: string } {
  const found = gits
    .flatMap((git) => [win32.join(git, '..', '..'), win32.join(git, '..', '..', '..')])
    .map((root) => ({ root, bash: win32.join(root, 'usr', 'bin', 'bash.exe') }))
    .find(({ bash }) => exists(bash));
  if (found) return found;
  throw new BelayError(
    'missing_wall',
    'The sandbox runs commands in Git Bash, which was not found beside git. Install Git for Windows, with its `cmd` folder on the PATH.',
  );
}

/** Makes `program` runnable as `path`. Windows lets only administrators make links, so bash gets a script there. */
export function linkProgram(program: string, path: string, platform = process.platform): void {
  if (platform === 'win32') writeFileSync(path, `#!/bin/sh\nexec ${quote([program])} "$@"\n`, { mode: 0o755 });
  else symlinkSync(program, path);
}

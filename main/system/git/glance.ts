import { spawnSync } from 'node:child_process';

/**
 * A question that changes nothing and runs no hook, for `status`, which cannot afford to load the gateway in `git.ts`.
 * Null on any failure: the caller then asks the gateway, which explains it.
 */
export function glance(cwd: string, args: ['rev-parse' | 'for-each-ref', ...string[]]): string | null {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_')));
  const { status, stdout } = spawnSync('git', args, { cwd, env, encoding: 'utf8', maxBuffer: Infinity });
  return status === 0 ? stdout.replace(/\n$/, '') : null;
}

import { SandboxManager, type FilesystemPathEntry, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { existsSync } from 'node:fs';
import type { Policy } from './sandbox.ts';

// The helper opens these host folders to every sandbox. Only listing them as credentials closes them again.
export const helperScratch = ['/tmp/claude', '/private/tmp/claude'];

/** The helper reads a bare path as a glob. */
export function literal(paths: readonly (string | undefined)[]): FilesystemPathEntry[] {
  return [...new Set(paths)].flatMap((path) => (path && existsSync(path) ? { path, literal: true as const } : []));
}

/**
 * For macOS and Windows, where a hidden file is refused and not absent, and git gives up on a refusal. So Belay's own
 * git reads all of its directory there.
 */
export function readsWithGitDirectory({ read, env }: Policy): string[] {
  return env.GIT_DIR ? [...read, env.GIT_DIR] : read;
}

/** Starts this process's one helper, which refuses every host that a command was not given. */
export async function startHelper(config: SandboxRuntimeConfig, onBlocked: (host: string) => void): Promise<void> {
  const signals = ['SIGINT', 'SIGTERM'] as const;
  const ours = signals.flatMap((signal) => process.listeners(signal));
  await SandboxManager.initialize(config, async ({ host, port }) => {
    onBlocked(port === 443 || port === 80 ? host : `${host}:${port}`);
    return false;
  });
  // The helper closes itself on these signals, which would leave a stopping runner no sandbox to save its work with.
  for (const signal of signals) {
    for (const listener of process.listeners(signal)) if (!ours.includes(listener)) process.off(signal, listener);
  }
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { installed } from '#main/system/platform/installation.ts';
import { fetchElectron } from '../bootstrap/electron.mjs';

/** A failure this early is one of starting: a missing library, a dead display, or no sandbox for Chromium. */
const startingMs = 10_000;
const endedOnPurpose = ['SIGINT', 'SIGTERM', 'SIGKILL', 'SIGHUP'];

/** Opens the window, and resolves once it has been closed, or with what keeps it from opening. */
export async function openApp(repo: string | undefined): Promise<{ exitCode: number } | { obstacle: string }> {
  const { DISPLAY, WAYLAND_DISPLAY, SSH_CONNECTION } = process.env;
  const hasDisplay = process.platform === 'linux' ? DISPLAY || WAYLAND_DISPLAY : !SSH_CONNECTION;
  if (!hasDisplay) return { obstacle: 'There is no display' };
  // In the packaged app, this program is Electron already.
  const [program, ...app] = process.versions.electron ? [process.execPath] : [fetchElectron(), installed()];
  if (!program) return { obstacle: 'Electron could not be downloaded' };

  // Chromium will not start as root with its own sandbox on. The agent's sandbox is another matter, and is always on.
  const flags = [...(process.getuid?.() === 0 ? ['--no-sandbox'] : []), ...(repo ? [`--repo=${repo}`] : [])];
  const began = performance.now();
  const child = spawn(program, [...(app as string[]), ...flags], {
    stdio: 'inherit',
    env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined },
  });
  const [code, signal] = (await once(child, 'exit').catch(() => [1, null])) as [number | null, string | null];
  const failed = code !== 0 && !endedOnPurpose.includes(signal ?? '');
  return failed && performance.now() - began < startingMs
    ? { obstacle: 'Electron could not start' }
    : { exitCode: code ?? 1 };
}

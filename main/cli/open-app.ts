import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { BelayError, messageOf } from '#shared/errors.ts';
import { installed } from '../store/paths.ts';

function electronBinary(): string {
  try {
    return createRequire(import.meta.url)('electron') as string;
  } catch (error) {
    throw new BelayError(
      'environment',
      `Electron is not available (${messageOf(error).split('\n')[0]}). Its first start downloads it, which needs the network. Every other command works without it.`,
    );
  }
}

/** Opens the window, and resolves with its exit code once it has been closed. */
export async function openApp(repo: string | undefined): Promise<number> {
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    throw new BelayError(
      'environment',
      'There is no display to open the window on. `belay --help` lists the commands for a terminal.',
    );
  }
  // Chromium will not start as root with its own sandbox on. The agent's sandbox is another matter, and is always on.
  const flags = [...(process.getuid?.() === 0 ? ['--no-sandbox'] : []), ...(repo ? [`--repo=${repo}`] : [])];
  const child = spawn(electronBinary(), [installed(), ...flags], {
    stdio: 'inherit',
    env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined },
  });
  const [code] = (await once(child, 'exit')) as [number | null];
  return code ?? 1;
}

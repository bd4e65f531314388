import { spawn } from 'node:child_process';
import { homedir, userInfo } from 'node:os';
import { delimiter } from 'node:path';
import type { Transport } from '#shared/api/client.ts';

const marker = '__BELAY_ENVIRONMENT__';
const timeoutMs = 10_000;

/** Calls that only read Belay's own files, and so need not wait for the user's shell to start. */
const needsNoTools =
  /^(desktop\.|campaigns\.(list|rows|transcript|output|report|stop)$|projects\.recent$|copilot\.(list|transcript)$)/;

/**
 * The marker sets the variables apart from whatever banner the rc files print. The `shell-env` package will not do: it
 * has no time limit, lets the shell take the terminal, misses `.bashrc`, and breaks values of several lines.
 */
function environmentOf(shell: string, flags: string): Promise<Record<string, string>> {
  return new Promise((resolve) => {
    // In a session of its own, or an interactive shell would take the terminal, and Ctrl-C with it.
    const child = spawn(shell, [flags, `printf ${marker}; env -0; printf ${marker}`], {
      cwd: homedir(),
      detached: true,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    let printed = '';
    const finish = (): void => {
      clearTimeout(timer);
      child.stdout.destroy();
      child.kill('SIGKILL');
      const entries = [...(printed.split(marker)[1] ?? '').matchAll(/([^=\0]+)=([^\0]*)\0/g)];
      resolve(Object.fromEntries(entries.map(([, name, value]) => [name, value])));
    };
    const timer = setTimeout(finish, timeoutMs);
    child.stdout.setEncoding('utf8').on('data', (text: string) => (printed += text));
    child.on('close', finish).on('error', finish);
  });
}

/** Started from a launcher or as `ssh host belay serve`, Belay lacks the PATH and keys that the user's shell sets up. */
async function adoptShellEnvironment(): Promise<void> {
  if (process.platform === 'win32') return;
  const shell = process.env.SHELL || userInfo().shell || '/bin/sh';
  // Bash reads a different rc file for each kind of shell.
  const [interactive, login] = await Promise.all([environmentOf(shell, '-ic'), environmentOf(shell, '-ilc')]);
  const own = process.env.PATH;
  // From a terminal, the PATH in hand is the user's latest word, with whatever they have activated since.
  const paths = process.stdin.isTTY ? [own, interactive.PATH, login.PATH] : [interactive.PATH, login.PATH, own];
  for (const [name, value] of Object.entries({ ...login, ...interactive })) {
    if (!name.startsWith('BELAY_')) process.env[name] ??= value;
  }
  process.env.PATH = [...new Set(paths.flatMap((path) => path?.split(delimiter) ?? []))].join(delimiter);
}

/** Makes each call that runs one of the user's tools wait for their shell's environment, which is read once. */
export function withShellEnvironment(api: Transport): Transport {
  let environment: Promise<void> | undefined;
  return async (area, method, input) => {
    if (!needsNoTools.test(`${area}.${method}`)) await (environment ??= adoptShellEnvironment());
    return api(area, method, input);
  };
}

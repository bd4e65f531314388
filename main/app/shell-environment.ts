import { execFile } from 'node:child_process';
import { homedir, userInfo } from 'node:os';
import { delimiter } from 'node:path';

const marker = '__BELAY_ENVIRONMENT__';
const patienceMs = 10_000;

/** The marker sets the variables apart from whatever banner the rc files print. */
function environmentOf(shell: string, flags: string): Promise<Record<string, string>> {
  return new Promise((resolve) => {
    const options = { cwd: homedir(), timeout: patienceMs, killSignal: 'SIGKILL', detached: true } as const;
    const child = execFile(shell, [flags, `printf ${marker}; env -0; printf ${marker}`], options, (_, stdout) => {
      const entries = [...(stdout.split(marker)[1] ?? '').matchAll(/([^=\0]+)=([^\0]*)\0/g)];
      resolve(Object.fromEntries(entries.map(([, name, value]) => [name, value])));
    });
    child.stdin?.end();
  });
}

/** An app started from a launcher lacks the PATH and the keys that the user's shell sets up. This brings them in. */
export async function adoptShellEnvironment(): Promise<void> {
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

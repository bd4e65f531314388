import { execa } from 'execa';
import { join } from 'node:path';

/** Runs a suite where only loopback exists, since real agents call home. It is given this process's arguments. */
export async function runOffline(config) {
  const offline =
    process.platform === 'linux' ? ['bwrap', '--dev-bind', '/', '/', '--unshare-net', '--die-with-parent'] : [];
  const [program, ...args] = [...offline, 'vitest', 'run', '--config', config, ...process.argv.slice(2)];
  const cwd = join(import.meta.dirname, '..', '..');
  const { exitCode } = await execa(program, args, { cwd, stdio: 'inherit', preferLocal: true, reject: false });
  process.exitCode = exitCode ?? 1;
}

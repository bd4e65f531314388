// Installs the pinned agents with Belay's own command, then runs the suite where only loopback exists.
import { execa } from 'execa';
import { join } from 'node:path';
import { agentsHome } from './installed.mjs';

const cwd = join(import.meta.dirname, '..', '..');
for (const agent of ['claude', 'codex', 'gemini']) {
  await execa('node', ['out/main/cli.js', 'install', agent], {
    cwd,
    env: { BELAY_HOME: agentsHome },
    stderr: 'inherit',
  });
}
// The gateway is given the providers' real names, and these agents call home.
const offline =
  process.platform === 'linux' ? ['bwrap', '--dev-bind', '/', '/', '--unshare-net', '--die-with-parent'] : [];
const [program, ...args] = [
  ...offline,
  'vitest',
  'run',
  '--config',
  'e2e/conformance/vitest.config.ts',
  ...process.argv.slice(2),
];
const { exitCode } = await execa(program, args, { cwd, stdio: 'inherit', preferLocal: true, reject: false });
process.exitCode = exitCode ?? 1;

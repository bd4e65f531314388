// Installs the pinned agents with Belay's own command, then runs the suite where only loopback exists.
import { execa } from 'execa';
import { join } from 'node:path';
import { runOffline } from '../support/offline-vitest.mjs';
import { agentsHome } from './installed.mjs';

const cwd = join(import.meta.dirname, '..', '..');
for (const agent of ['claude', 'codex', 'gemini']) {
  await execa('node', ['out/main/cli.js', 'install', agent], {
    cwd,
    env: { BELAY_HOME: agentsHome },
    stderr: 'inherit',
  });
}
await runOffline('e2e/conformance/vitest.config.ts');

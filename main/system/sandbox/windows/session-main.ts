import { SandboxManager } from '@anthropic-ai/sandbox-runtime';
import { randomBytes } from 'node:crypto';
import { messageOf } from '#shared/errors.ts';
import { startHelper } from '../helper.ts';
import type { SessionMessage, SessionRequest } from './session.ts';

// The entry point of a session: one helper with one file policy, for as long as its parent listens.

function tell(message: SessionMessage): void {
  if (process.connected) process.send?.(message, undefined, {}, () => {});
}

let started: Promise<void> | undefined;

async function wrap({ config, hosts, command, shell, cwd }: SessionRequest): Promise<string[]> {
  await (started ??= startHelper(config, (blocked) => tell({ blocked })));
  const commandId = randomBytes(24).toString('hex');
  SandboxManager.registerCommandNetworkLists(commandId, { allowedDomains: hosts });
  return (await SandboxManager.wrapWithSandboxArgv(command, shell, undefined, undefined, cwd, { commandId })).argv;
}

process.on('message', (request: SessionRequest) => {
  wrap(request).then(
    (argv) => tell({ id: request.id, argv }),
    (error: unknown) => tell({ id: request.id, error: messageOf(error) }),
  );
});
// Ctrl-C reaches the whole console, and a stopping runner still has work to save.
process.on('SIGINT', () => {});
// This takes back the session's read grants.
process.once('disconnect', () => void SandboxManager.reset().finally(() => process.exit()));

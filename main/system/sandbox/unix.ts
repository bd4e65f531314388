import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { SandboxManager, type FilesystemConfig } from '@anthropic-ai/sandbox-runtime';
import { quote } from 'shell-quote';
import { BelayError, messageOf } from '#shared/errors.ts';
import { closeDescriptorsAbove } from '../platform/descriptors.ts';
import { spawnReaped } from '../platform/processes.ts';
import { withHelperEnvironment } from './helper-environment.ts';
import { helperScratch } from './helper.ts';
import { lifelineDescriptor, withLifeline } from './lifeline.ts';
import { preamble, scriptVariables } from './preamble.ts';
import { installRemedy } from './remedies.ts';
import { lowPriority } from './resources/limits.ts';
import type { Launcher, LimitedPolicy, Policy } from './sandbox.ts';
import { findInSystem, systemBash } from './system-programs.ts';

/** Where Linux and macOS differ. On both, one helper in this process wraps each policy into a bash command line. */
export interface UnixBackend {
  platform: 'linux' | 'darwin';
  start(onBlocked: (host: string) => void): Promise<void>;
  /** Readies the helper to wrap a policy, and gives that policy's rules for files. */
  prepare(policy: Policy): FilesystemConfig;
  /** Checks and amends the command line that the helper has made. */
  complete?(command: string, policy: LimitedPolicy): string;
}

// A process can have only one helper, so its users are counted, and the last one closes it.
let users = 0;
let lifecycle: Promise<unknown> = Promise.resolve();

function inTurn<T>(step: () => Promise<T>): Promise<T> {
  const result = lifecycle.then(step);
  lifecycle = result.catch(() => {});
  return result;
}

export async function openUnixLauncher(backend: UnixBackend, onBlocked: (host: string) => void): Promise<Launcher> {
  await inTurn(async () => {
    if (users === 0) await initialize(backend, onBlocked);
    users++;
  });
  const prepared = new Map<string, { commandId: string; command: Promise<string> }>();
  return {
    async launch(policy, script, options = {}) {
      // Wrapping costs more than a launch, so each policy is wrapped once and reads its script from the environment.
      const key = JSON.stringify({ ...policy, env: null });
      const commandId = randomBytes(24).toString('hex');
      const line = prepared.get(key) ?? { commandId, command: inTurn(() => wrap(backend, policy, commandId)) };
      prepared.set(key, line);
      const command = await line.command;
      const { stdio = 'pipe' } = options;
      const place = { cwd: policy.cwd, env: scriptVariables(policy, script, options) };
      if (backend.platform === 'darwin' && stdio === 'pipe') return spawnReaped(command, place);
      const keep = stdio === 'pipe' ? lifelineDescriptor : 2;
      const child = spawn(systemBash(), ['--norc', '-c', `${closeDescriptorsAbove(keep)}; exec ${command}`], {
        ...place,
        stdio: Array<typeof stdio>(keep + 1).fill(stdio),
        // Out of the terminal's process group: Ctrl-C is a request to the runner, which ends its children in order.
        detached: stdio === 'pipe',
      });
      return withLifeline(child);
    },
    [Symbol.asyncDispose]: () =>
      inTurn(async () => {
        for (const { commandId } of prepared.values()) SandboxManager.unregisterCommandNetworkLists(commandId);
        if (--users === 0) await SandboxManager.reset();
      }),
  };
}

async function initialize(backend: UnixBackend, onBlocked: (host: string) => void): Promise<void> {
  try {
    await withHelperEnvironment(async () => {
      const { errors } = SandboxManager.checkDependencies();
      if (errors.length > 0) throw new Error(errors.join('; '));
      // The helper drops placeholder dotfiles into the working directory if it is writable. This one never is.
      process.chdir('/usr');
      await backend.start(onBlocked);
    });
  } catch (error) {
    const remedy = installRemedy(backend.platform);
    throw new BelayError('missing_wall', `The sandbox cannot start: ${messageOf(error)}. ${remedy}`);
  }
}

export async function wrap(backend: UnixBackend, policy: LimitedPolicy, commandId: string): Promise<string> {
  SandboxManager.registerCommandNetworkLists(commandId, { allowedDomains: policy.hosts });
  const command = await withHelperEnvironment(() =>
    SandboxManager.wrapWithSandbox(
      preamble(policy, backend.platform),
      systemBash(),
      {
        filesystem: backend.prepare(policy),
        credentials: { files: helperScratch.map((path) => ({ path, mode: 'deny' })) },
      },
      undefined,
      { commandId },
    ),
  );
  const line = backend.complete?.(command, policy) ?? command;
  const nice = policy.limits.priority === 'low' && findInSystem('nice');
  return nice ? `${quote([nice])} -n ${lowPriority} ${line}` : line;
}

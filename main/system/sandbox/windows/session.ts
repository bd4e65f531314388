import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { spawn } from 'node:child_process';
import { BelayError } from '#shared/errors.ts';
import { installed } from '../../platform/installation.ts';
import { installRemedy } from '../remedies.ts';

export interface WrapRequest {
  hosts: string[];
  command: string;
  shell: string;
  cwd: string;
}
export type SessionRequest = WrapRequest & { id: number; config: SandboxRuntimeConfig };
type Answer = { argv: string[] } | { error: string };
export type SessionMessage = (Answer & { id: number }) | { blocked: string };

export interface Session extends AsyncDisposable {
  /** The command line that runs `command` under this session's file policy. It works until the session ends. */
  wrap(request: WrapRequest): Promise<string[]>;
}

/** On Windows the helper takes one file policy for a whole process, so each policy gets a process of its own. */
export function startSession(config: SandboxRuntimeConfig, onBlocked: (host: string) => void): Session {
  const child = spawn(process.execPath, [installed('out', 'main', 'sandbox-session.js')], {
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
    windowsHide: true,
  });
  const ended = new Promise<Answer>((resolve) => {
    child.once('exit', (code, signal) => resolve({ error: `its helper ended with ${code ?? signal}` }));
    child.on('error', (error) => resolve({ error: error.message }));
  });
  const answerers: ((answer: Answer) => void)[] = [];
  child.on('message', (message: SessionMessage) =>
    'blocked' in message ? onBlocked(message.blocked) : answerers[message.id]?.(message),
  );
  return {
    async wrap(request) {
      const answered = new Promise<Answer>((resolve) => {
        child.send({ ...request, config, id: answerers.push(resolve) - 1 } satisfies SessionRequest, () => {});
      });
      const answer = await Promise.race([answered, ended]);
      if ('argv' in answer) return answer.argv;
      throw new BelayError('missing_wall', `The sandbox cannot start: ${answer.error}\n${installRemedy('win32')}`);
    },
    async [Symbol.asyncDispose]() {
      if (child.connected) child.disconnect();
      await ended;
    },
  };
}

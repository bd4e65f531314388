import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder } from '#main/system/files/folders.ts';
import { fromLaunchDirectory } from '#main/system/platform/launch-directory.ts';
import { withoutStrayDescriptors } from '#main/system/platform/processes.ts';
import { belayHome } from '#main/system/store/home.ts';
import type { RunRequest } from '#shared/api/run-request.ts';
import { BelayError, type Problem } from '#shared/errors.ts';
import type { Narration } from '#shared/wording/narration.ts';
import { ownProgram } from './own-program.ts';

/** What a runner tells whoever started it, for as long as they listen. */
export type RunnerMessage = { started: string } | { admitted: string } | { problem: Problem } | { progress: Narration };

export interface LaunchOptions {
  /** `started`: the campaign exists. `admitted`: its baseline has passed too, so it will not be refused. */
  until: 'started' | 'admitted';
  env?: Record<string, string>;
  onProgress?: (line: Narration) => void;
}

/** One of Belay's own programs, in a session of its own, so that it outlives its parent. */
export function spawnDetached(program: 'runner' | 'lander', env: Record<string, string> = {}): ChildProcess {
  const log = openSync(join(makePrivateFolder(belayHome()), 'runners.log'), 'a', 0o600);
  try {
    const [file, ...args] = withoutStrayDescriptors(ownProgram(program));
    return spawn(file, args, {
      cwd: fromLaunchDirectory('.'),
      detached: true,
      windowsHide: true,
      stdio: ['ignore', log, log, 'ipc'],
      env: { ...process.env, ...env, BELAY_HOME: belayHome(), ELECTRON_RUN_AS_NODE: '1' },
    });
  } finally {
    closeSync(log);
  }
}

/** The one seam through which a runner is started. Resolves with the campaign's id. */
export function launchRunner(request: RunRequest, { until, env, onProgress }: LaunchOptions): Promise<string> {
  const child = spawnDetached('runner', env);
  return new Promise<string>((resolve, reject) => {
    child.on('message', (message: RunnerMessage) => {
      if ('progress' in message) onProgress?.(message.progress);
      else if ('problem' in message) reject(new BelayError(message.problem.code, message.problem));
      else if ('admitted' in message) resolve(message.admitted);
      else if (until === 'started') resolve(message.started);
    });
    child.once('error', reject);
    child.once('disconnect', () =>
      reject(new BelayError('bug', `The runner died as it started. See ${join(belayHome(), 'runners.log')}.`)),
    );
    child.send(request);
  }).finally(() => {
    if (child.connected) child.disconnect();
    child.unref();
  });
}

import { join } from 'node:path';
import { endLeftovers } from '#main/system/platform/processes.ts';
import { projectFolder } from '#main/system/store/home.ts';
import { BelayError, type Problem } from '#shared/errors.ts';
import { spawnDetached } from '../runner/launch.ts';
import type { Landing } from './landing.ts';

export type LanderMessage = { landed: boolean } | { problem: Problem };

export function landingLease(repo: string): string {
  return join(projectFolder(repo), 'leases', 'landing');
}

/** Lands from a detached process, so that killing the app or pressing Ctrl-C cannot leave half a merge. */
export function landSafely(landing: Landing): Promise<boolean> {
  const child = spawnDetached('lander');
  return new Promise((resolve, reject) => {
    const onDeath = (): void => {
      // A git that outlived the lander must not go on writing while its work is taken back.
      endLeftovers(child.pid);
      reject(
        new BelayError('environment', 'The merge was cut short before it landed, and has been taken back. Try again.'),
      );
    };
    child.once('message', (message: LanderMessage) => {
      child.off('disconnect', onDeath);
      if ('landed' in message) resolve(message.landed);
      else reject(new BelayError(message.problem.code, message.problem));
    });
    child.once('error', reject);
    child.once('disconnect', onDeath);
    child.send(landing);
  });
}

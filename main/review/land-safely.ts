import { join } from 'node:path';
import { BelayError, type Problem } from '#shared/errors.ts';
import { spawnDetached } from '../runner/launch.ts';
import { projectFolder } from '../store/paths.ts';
import type { Landing } from './landing.ts';

export type LanderMessage = { landed: boolean } | { problem: Problem };

export function landingLease(repo: string): string {
  return join(projectFolder(repo), 'leases', 'landing');
}

/** Lands from a detached process, so that killing the app or pressing Ctrl-C cannot leave half a merge. */
export function landSafely(landing: Landing): Promise<boolean> {
  const child = spawnDetached('lander');
  return new Promise((resolve, reject) => {
    child.once('message', (message: LanderMessage) =>
      'landed' in message
        ? resolve(message.landed)
        : reject(new BelayError(message.problem.code, message.problem.message)),
    );
    child.once('error', reject);
    child.once('disconnect', () =>
      reject(new BelayError('environment', 'The merge was cut short. Open the review again to see where it stands.')),
    );
    child.send(landing);
  });
}

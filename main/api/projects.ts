import type { Handlers } from '#shared/api/contract.ts';
import { findRepository } from '../git/repository.ts';
import { listTracks } from '../tracks/find.ts';
import type { Host } from './host.ts';

export const handlers: Handlers<'projects', Host> = {
  tracks: async ({ repo }) => listTracks(await findRepository(repo)),

  async rehearse({ repo, agent }, host) {
    const { rehearse } = await import('../doctor/rehearse.ts');
    const env = { ...process.env, ...host.storedKeys() };
    return rehearse({
      repo,
      agent,
      env,
      signal: host.signal,
      onLine: (line) => host.emit({ type: 'rehearsal', repo, line }),
    });
  },
};

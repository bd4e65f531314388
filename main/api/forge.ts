import { findCampaign, readSummary } from '#main/system/store/campaigns.ts';
import type { Handlers } from '#shared/api/contract.ts';
import { BelayError } from '#shared/errors.ts';
import type { Host } from './host.ts';

// Each part is loaded on use, so that a status which only asks whether a pull request has ended stays quick.

export const handlers: Handlers<'forge', Host> = {
  issues: async ({ repo }, host) => (await import('#main/services/forge/issues.ts')).listIssues(repo, host.signal),

  plan: async ({ id, ...request }, host) =>
    (await import('#main/services/pull-request/publish.ts')).planPullRequest(findCampaign(id), request, host.signal),

  async publish({ id, ...request }, host) {
    const files = findCampaign(id);
    await (await import('#main/services/pull-request/publish.ts')).publish(files, request, host.signal);
    return readSummary(files);
  },

  news: async ({ id }, host) =>
    (await import('#main/services/pull-request/feedback.ts')).readNews(findCampaign(id), host.signal),

  async sendBack({ id, keys }, host) {
    const files = findCampaign(id);
    await (await import('#main/services/pull-request/feedback.ts')).addFeedbackTasks(files, keys, host.signal);
    const { repo, mode } = readSummary(files);
    const { launchRunner } = await import('#main/services/runner/launch.ts');
    await launchRunner({ repo, mode, id }, { until: 'started', env: host.storedKeys() });
    return readSummary(files);
  },

  async refresh({ ids, unlessRecent }, host) {
    const { refreshStanding } = await import('#main/services/pull-request/standing.ts');
    const failures = new Set<string>();
    const refresh = (id: string): Promise<unknown> =>
      refreshStanding(findCampaign(id), unlessRecent, host.signal).catch((error: unknown) => {
        if (!(error instanceof BelayError)) throw error;
        failures.add(error.message);
      });
    await Promise.all(ids.map(refresh));
    return [...failures];
  },
};

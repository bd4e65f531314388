import type { Command } from 'commander';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { currentCampaign, currentCampaigns } from '#main/services/status/current.ts';
import { isFolder } from '#main/system/files/folders.ts';
import { glance } from '#main/system/git/glance.ts';
import { printable } from '#main/system/platform/printable.ts';
import { findCampaign } from '#main/system/store/campaign-folders.ts';
import type { MergeRequest } from '#shared/api/review.ts';
import { BelayError } from '#shared/errors.ts';
import { campaignsText, campaignText, lateRefusals } from '../campaign-text.ts';
import { reviewText } from '../review-text.ts';
import { api, campaignId, print, repositoryIfAny, subcommand, type CommonOptions } from '../session.ts';
import { narrate } from '../terminal.ts';

export function addCampaignCommands(program: Command): void {
  subcommand(program, 'status [id]', 'list the campaigns, or show one').action(
    async (wanted: string | undefined, options: CommonOptions) => {
      // Not through the API, whose schemas take longer to load than all the rest of this command.
      if (wanted !== undefined) {
        const files = findCampaign(await campaignId(wanted, options));
        const campaign = await currentCampaign(files);
        const refusal =
          campaign.status === 'refused' && (await import('#main/system/store/campaigns.ts')).readState(files).refusal;
        // This command has not failed, whatever became of the runner.
        if (refusal) throw new BelayError(refusal.code === 'bug' ? 'environment' : refusal.code, refusal.message);
        return print(options, campaign, campaignText);
      }
      const repo = await repositoryIfAny(options);
      const { campaigns, damaged } = await currentCampaigns(repo);
      if (repo && !options.json && mayHoldSelfReported(repo))
        await (await import('./ledger.ts')).mentionSelfReported(repo);
      for (const text of lateRefusals(campaigns)) narrate({ tone: 'warning', text });
      for (const { message } of damaged) narrate({ tone: 'warning', text: message });
      const begun = campaigns.filter(({ status }) => status !== 'refused');
      return print(options, begun, campaignsText);
    },
  );

  subcommand(program, 'stop <id>', 'stop a campaign, keeping its work').action(
    async (wanted: string, options: CommonOptions) =>
      print(options, await api.campaigns.stop({ id: await campaignId(wanted, options) }), campaignText),
  );

  subcommand(program, 'discard <id>', 'drop a campaign, keeping a ref to recover it from').action(
    async (wanted: string, options: CommonOptions) =>
      print(options, await api.campaigns.discard({ id: await campaignId(wanted, options) }), ({ id }) =>
        printable(`Discarded ${id}. Any work that it did is listed by: git for-each-ref refs/belay/${id}`),
      ),
  );

  subcommand(program, 'review <id>', 'fetch a campaign’s branch, and sum up the evidence').action(
    async (wanted: string, options: CommonOptions) =>
      print(options, await api.review.open({ id: await campaignId(wanted, options) }), reviewText),
  );

  subcommand(program, 'merge <id>', 'run the gates on the merged result, and merge it')
    .option('--squash', 'make one commit instead of a merge commit')
    .option('--through <task>', 'merge only up to this task or experiment')
    .option('--override <why>', 'merge work that is not green, and record the reason')
    .option('--message <text>', 'the commit message')
    .option('--undo', 'take the merge back, while the base has not moved on')
    .action(async (wanted: string, options: CommonOptions & Partial<MergeRequest> & { undo?: boolean }) => {
      const id = await campaignId(wanted, options);
      const campaign = await (options.undo ? api.review.undo({ id }) : api.review.merge({ ...options, id }));
      print(options, campaign, ({ branch, base, repo }) =>
        printable(
          options.undo
            ? `${base} is back where it was before the merge.`
            : `Merged ${branch} into ${base}, in ${repo}. Pushing is up to you.`,
        ),
      );
    });
}

function mayHoldSelfReported(repo: string): boolean {
  const shared = isFolder(join(repo, '.git')) ? '.git' : glance(repo, ['rev-parse', '--git-common-dir']);
  return shared !== null && existsSync(resolve(repo, shared, 'campaigns'));
}

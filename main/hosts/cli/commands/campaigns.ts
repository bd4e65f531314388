import type { Command } from 'commander';
import { printable } from '#main/system/platform/printable.ts';
import type { MergeRequest } from '#shared/api/review.ts';
import { BelayError } from '#shared/errors.ts';
import { recoveryWords } from '#shared/wording/review.ts';
import { campaignsText, campaignText, lateRefusals, upToNow } from '../campaign-text.ts';
import { helpGroups } from '../help-groups.ts';
import { mergedText, undoneText } from '../merge-text.ts';
import {
  announceInterrupted,
  api,
  campaignId,
  print,
  repositoryIfAny,
  repositoryOf,
  subcommand,
  type CommonOptions,
} from '../session.ts';
import { narrate } from '../terminal.ts';
import { mentionSelfReported } from './ledger.ts';
import { askForges, catchUpWithForge } from './pull-request.ts';

export function addCampaignCommands(program: Command): void {
  subcommand(program, 'status [id]', 'list the campaigns, or show one')
    .helpGroup(helpGroups.follow)
    .action((wanted: string | undefined, options: CommonOptions) =>
      wanted === undefined ? listCampaigns(options) : showCampaign(wanted, options),
    );

  subcommand(program, 'stop <id>', 'stop a campaign, keeping its work')
    .helpGroup(helpGroups.follow)
    .action(async (wanted: string, options: CommonOptions) =>
      print(options, await api.campaigns.stop({ id: await campaignId(wanted, options) }), campaignText),
    );

  subcommand(program, 'discard <id>', 'drop a campaign, keeping a ref to recover it from')
    .helpGroup(helpGroups.finish)
    .action(async (wanted: string, options: CommonOptions) =>
      print(options, await api.campaigns.discard({ id: await campaignId(wanted, options) }), (campaign) =>
        printable(`Discarded ${campaign.id}. ${recoveryWords(campaign)}`),
      ),
    );

  subcommand(program, 'relocate <old-folder>', 'take over the campaigns, knowledge and grants of a moved repository')
    .helpGroup(helpGroups.upkeep)
    .action(async (from: string, options: CommonOptions) =>
      print(options, await api.projects.relocate({ repo: await repositoryOf(options), from }), (moved) =>
        printable(`${moved.repo} now has the campaigns, knowledge and grants of ${moved.from}.`),
      ),
    );

  subcommand(program, 'review <id>', 'fetch a campaign’s branch, and sum up the evidence')
    .helpGroup(helpGroups.finish)
    .option('--into <branch>', 'check it against this branch instead of its base')
    .action(async (wanted: string, options: CommonOptions & { into?: string }) => {
      const id = await campaignId(wanted, options);
      await catchUpWithForge(id);
      const { reviewText } = await import('../review-text.ts');
      print(options, await api.review.open({ id, into: options.into }), reviewText);
    });

  subcommand(program, 'merge <id>', 'run the gates on the merged result, and merge it')
    .helpGroup(helpGroups.finish)
    .option('--into <branch>', 'merge into this branch instead of the base, as when that was renamed')
    .option('--squash', 'make one commit instead of a merge commit')
    .option('--through <task>', 'merge only up to this task or experiment')
    .option('--override <why>', 'merge work that is not green, and record the reason')
    .option('--message <text>', 'the commit message')
    .option('--undo', 'take the merge back, while the base has not moved on')
    .action(async (wanted: string, options: CommonOptions & Partial<MergeRequest> & { undo?: boolean }) => {
      const id = await campaignId(wanted, options);
      if (options.undo && options.into !== undefined)
        throw new BelayError('usage', '--undo finds the branch that was merged into. Leave --into out.');
      const campaign = await (options.undo ? api.review.undo({ id }) : api.review.merge({ ...options, id }));
      print(options, campaign, options.undo ? undoneText : mergedText);
    });
}

async function showCampaign(wanted: string, options: CommonOptions): Promise<void> {
  const id = await campaignId(wanted, options);
  let campaign = await api.campaigns.get({ id });
  if (await askForges([campaign])) campaign = await api.campaigns.get({ id });
  const refusal = campaign.status === 'refused' && (await api.campaigns.refusal({ id }));
  // A bug in the runner is not a bug in this command, so it does not get that exit code.
  if (refusal) throw new BelayError(refusal.code === 'bug' ? 'environment' : refusal.code, refusal.message);
  const output = options.json ? {} : await api.campaigns.latestOutput({ id });
  print(options, upToNow(campaign), (it) => campaignText(it, output));
  if (campaign.status === 'interrupted') await announceInterrupted();
}

async function listCampaigns(options: CommonOptions): Promise<void> {
  const repo = await repositoryIfAny(options);
  const [list] = await Promise.all([
    api.campaigns.listCurrent({ repo }),
    repo && !options.json && mentionSelfReported(repo),
  ]);
  const asked = await askForges(list.campaigns, { unlessRecent: true });
  const { campaigns, damaged } = asked ? await api.campaigns.list({ repo }) : list;
  for (const text of lateRefusals(campaigns)) narrate({ tone: 'warning', text });
  for (const { message } of damaged) narrate({ tone: 'warning', text: message });
  const begun = campaigns.filter(({ status }) => status !== 'refused');
  print(options, begun.map(upToNow), campaignsText);
  if (begun.some(({ status }) => status === 'interrupted')) await announceInterrupted();
}

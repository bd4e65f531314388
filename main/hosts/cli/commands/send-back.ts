import type { Command } from 'commander';
import { randomUUID } from 'node:crypto';
import type { Anchor } from '#shared/api/review.ts';
import { BelayError } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import { plural } from '#shared/text.ts';
import { campaignText } from '../campaign-text.ts';
import { helpGroups } from '../help-groups.ts';
import { api, campaignId, print, subcommand, type CommonOptions } from '../session.ts';

const wholeBranch: Anchor = { path: '', side: 'additions', start: 0, end: 0, code: '' };

export function addSendBackCommand(program: Command): void {
  subcommand(program, 'send-back <id> <text>', 'hand a comment to the agent, as a task on the same branch')
    .helpGroup(helpGroups.finish)
    .option('--at <path:line>', 'the file, line or lines (path:10-12) that it is about, as they are on the branch')
    .action(async (wanted: string, text: string, options: CommonOptions & { at?: string }) => {
      const { at } = options;
      if (!text.trim()) throw new BelayError('usage', 'The comment is empty. Say what should change.');
      if (text.length > limits.hintChars)
        throw new BelayError('usage', `A comment holds at most ${plural(limits.hintChars, 'character')}. Shorten it.`);
      const id = await campaignId(wanted, options);
      const anchor = at === undefined ? wholeBranch : await api.review.anchorAt({ id, at, folder: process.cwd() });
      await api.review.sendBack({ id, comments: [{ ...anchor, id: randomUUID(), text }] });
      print(options, await api.campaigns.get({ id }), campaignText);
    });
}

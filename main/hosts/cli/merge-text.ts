import { printable } from '#main/system/platform/printable.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { oneLine } from '#shared/text.ts';
import { notMergedWords } from '#shared/wording/review.ts';

function withRest(outcome: string, campaign: Campaign): string {
  const rest = campaign.unmerged ? `Merge the rest with: belay merge ${campaign.id}` : '';
  return printable([outcome, oneLine(notMergedWords(campaign)), rest].filter(Boolean).join('\n'));
}

export function mergedText(campaign: Campaign): string {
  const { branch, base, repo, unmerged } = campaign;
  const what = unmerged ? `part of ${branch}` : branch;
  return withRest(`Merged ${what} into ${base}, in ${repo}. Pushing is up to you.`, campaign);
}

export function undoneText(campaign: Campaign): string {
  const { branch, unmerged } = campaign;
  return unmerged
    ? withRest(`The last merge of ${branch} has been taken back. An earlier one stays.`, campaign)
    : printable(`The merge of ${branch} has been taken back.`);
}

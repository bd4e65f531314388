import type { Command } from 'commander';
import { printable } from '#main/system/platform/printable.ts';
import type { PublishRequest, PullRequestNews, PullRequestPlan } from '#shared/api/forge.ts';
import type { CommitLine } from '#shared/api/review.ts';
import { BelayError, toProblem, type ErrorCode } from '#shared/errors.ts';
import { hasOpenPullRequest } from '#shared/forge/state.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { listSome, shortHash } from '#shared/text.ts';
import { destinationWords, feedbackHeading, pullRequestWords } from '#shared/wording/forge.ts';
import { campaignText } from '../campaign-text.ts';
import { helpGroups } from '../help-groups.ts';
import { api, campaignId, print, subcommand, type CommonOptions } from '../session.ts';
import { columns, marked, narrate, paint } from '../terminal.ts';

type PullRequestOptions = CommonOptions & Partial<PublishRequest> & { dryRun?: boolean };

const flagFor: Partial<Record<ErrorCode, string>> = {
  unsafe_to_push: 'To push it anyway, give a reason with --override.',
  unpushed_base: '--with-base-commits makes them part of it.',
  pull_request_closed: '--again opens another.',
};

export function addPullRequestCommands(program: Command): void {
  subcommand(program, 'pr <id>', 'push a campaign’s branch, and open or update its draft pull request')
    .helpGroup(helpGroups.finish)
    .option('--dry-run', 'only show where it would go, and its text')
    .option('--remote <name>', 'the git remote to push to')
    .option('--to <repository>', 'the repository that gets the pull request, such as owner/name')
    .option('--into <branch>', 'its branch that the pull request is for (default: the campaign’s base)')
    .option('--title <text>', 'the pull request’s title')
    .option('--with-base-commits', 'also publish the commits of your base that the forge lacks')
    .option('--override <why>', 'push despite a likely secret, a skipped filter or an open gate, and record the reason')
    .option('--again', 'open another, if the last was closed')
    .action(async (wanted: string, options: PullRequestOptions) => {
      const request = { ...options, id: await campaignId(wanted, options) };
      if (options.dryRun) return print(options, await api.forge.plan(request), planText);
      const campaign = await api.forge.publish(request).catch((error: unknown) => {
        const { code, message } = toProblem(error);
        throw flagFor[code] ? new BelayError(code, `${message}\n${flagFor[code]}`) : error;
      });
      print(options, campaign, campaignText);
    });

  subcommand(program, 'feedback <id>', 'list the comments and failed checks of a campaign’s pull request')
    .helpGroup(helpGroups.finish)
    .option('--send-back <keys...>', 'make these into tasks, and go on in the background')
    .action(async (wanted: string, options: CommonOptions & { sendBack?: string[] }) => {
      const id = await campaignId(wanted, options);
      if (options.sendBack) print(options, await api.forge.sendBack({ id, keys: options.sendBack }), campaignText);
      else print(options, await api.forge.news({ id }), (news) => newsText(news, id));
    });
}

/** Brings the campaigns' open pull requests up to date. False if there are none, which costs nothing. */
export async function askForges(campaigns: Campaign[], { unlessRecent = false } = {}): Promise<boolean> {
  const mayChange = (it: Campaign): boolean =>
    hasOpenPullRequest(it) || (!unlessRecent && it.pull_request?.state === 'closed');
  const ids = campaigns.filter(mayChange).map(({ id }) => id);
  if (ids.length === 0) return false;
  for (const text of await api.forge.refresh({ ids, unlessRecent })) warnOfForge(text);
  return true;
}

/** Takes in what others have pushed to an open pull request. A review does not depend on the forge. */
export async function catchUpWithForge(id: string): Promise<void> {
  if (!hasOpenPullRequest(await api.campaigns.get({ id }))) return;
  const text = await api.forge.news({ id }).then(
    ({ obstacle }) => obstacle,
    (error: unknown) => toProblem(error).message,
  );
  if (text) warnOfForge(text);
}

function warnOfForge(text: string): void {
  narrate({ tone: 'warning', text: `This may be behind the pull request. ${text}` });
}

function planText({
  destination,
  pull_request,
  commits,
  base_commits,
  objections,
  conflicts,
  title,
  body,
}: PullRequestPlan): string {
  const lines = (list: CommitLine[]): string[][] => list.map(({ commit, subject }) => [shortHash(commit), subject]);
  const warnings = [
    ...objections,
    ...(conflicts.length > 0 ? [`It conflicts with ${destination.base} in ${listSome(conflicts)}.`] : []),
  ];
  return [
    columns([...Object.entries(destinationWords(destination)), ['Title', title]]),
    pull_request && pullRequestWords(pull_request),
    commits.length > 0 ? `Commits to push:\n${columns(lines(commits), '  ')}` : 'The forge has all its commits.',
    base_commits.length > 0 &&
      `Under them, and pushed only with --with-base-commits:\n${columns(lines(base_commits), '  ')}`,
    warnings.map((text) => marked({ tone: 'warning', text })).join('\n'),
    printable(body),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function newsText({ pull_request, feedback, obstacle }: PullRequestNews, id: string): string {
  const entries = feedback.map(
    (it) =>
      `${paint('bold', it.key)}  ${printable(feedbackHeading(it))}${it.sent ? ' (sent back)' : ''}\n${printable(it.text || it.url).replace(/^/gm, '    ')}`,
  );
  return [
    `${pullRequestWords(pull_request)} ${pull_request.url}`,
    obstacle && marked({ tone: 'warning', text: obstacle }),
    ...entries,
    feedback.some(({ sent }) => !sent)
      ? `Make some into tasks with: belay feedback ${id} --send-back KEY…`
      : pull_request.state === 'open' && 'There is no new comment, and no failed check.',
  ]
    .filter(Boolean)
    .join('\n\n');
}

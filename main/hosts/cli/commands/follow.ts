import type { Command } from 'commander';
import { printable } from '#main/system/platform/printable.ts';
import type { LogLine } from '#shared/api/campaigns.ts';
import { BelayError } from '#shared/errors.ts';
import { isActive, isUnfinished } from '#shared/ledger/state.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { spanKinds, totalOf, type TimelineEntry } from '#shared/ledger/timeline.ts';
import { formatDuration, keepStart } from '#shared/text.ts';
import { resumeCommand, shortSpend, statusWords, titleOfWork } from '#shared/wording/campaign.ts';
import { upToNow } from '../campaign-text.ts';
import { helpGroups } from '../help-groups.ts';
import { announceInterrupted, api, campaignId, connect, print, subcommand, type CommonOptions } from '../session.ts';
import { columns, marked, narrate, paint } from '../terminal.ts';

export function addFollowCommands(program: Command): void {
  subcommand(program, 'logs <id>', 'print what Belay ran and what the agent said, in order')
    .helpGroup(helpGroups.follow)
    .option('-f, --follow', 'go on printing until the campaign ends or needs you')
    .action(async (wanted: string, options: CommonOptions & { follow?: boolean }) =>
      printLog(await campaignId(wanted, options), options),
    );

  subcommand(program, 'hint <id> <text>', 'give the agent advice for its next turn')
    .helpGroup(helpGroups.follow)
    .action(async (wanted: string, text: string, options: CommonOptions) => {
      const id = await campaignId(wanted, options);
      requireNextTurn(await api.campaigns.get({ id }));
      await api.campaigns.hint({ id, text });
      const campaign = await api.campaigns.get({ id });
      // It may have finished meanwhile.
      requireNextTurn(campaign);
      print(options, upToNow(campaign), hintText);
    });

  subcommand(program, 'timeline <id>', 'show where the time and the money went, by task')
    .helpGroup(helpGroups.follow)
    .action(async (wanted: string, options: CommonOptions) => {
      const id = await campaignId(wanted, options);
      const campaign = await api.campaigns.get({ id });
      print(options, await api.campaigns.timeline({ id }), (entries) => timelineText(campaign, entries));
    });
}

async function printLog(id: string, options: CommonOptions & { follow?: boolean }): Promise<void> {
  const lines: LogLine[] = [];
  // With nobody reading, as after `| head`, there is no reason to follow any further.
  process.stdout.once('error', () => process.exit());
  const { campaigns } = connect((event) => {
    if (event.type !== 'log') return;
    if (options.json) lines.push(event.line);
    else process.stdout.write(`${logText(event.line)}\n`);
  });
  await campaigns.logs({ id, follow: options.follow });
  if (options.json) print(options, lines, () => '');
  const campaign = await api.campaigns.get({ id });
  if (campaign.status === 'interrupted')
    narrate({ tone: 'warning', text: `Its runner has gone. Go on with: ${resumeCommand(campaign)}` });
  await announceInterrupted();
}

/** Output is set off by a bar, so that none of it can pass for a line of Belay's. */
function logText({ at, subject, tone, text }: LogLine): string {
  if (at === null) return `${paint('dim', `  ${subject} │`)} ${printable(text)}`;
  return `${paint('dim', new Date(at).toTimeString().slice(0, 8))} ${marked({ tone, text })}`;
}

function requireNextTurn({ id, status }: Campaign): void {
  if (isUnfinished(status)) return;
  const remedy = status === 'ready' ? ` To give it more work, use \`belay send-back ${id} TEXT\`.` : '';
  throw new BelayError(
    'wrong_state',
    `${id} has no next turn, because its status is "${statusWords[status].toLowerCase()}".${remedy}`,
  );
}

function hintText(campaign: Campaign): string {
  if (isActive(campaign.status)) return 'The agent gets it with its next turn, if it has another.';
  const next = campaign.status === 'waiting' ? `belay approve ${campaign.id}` : resumeCommand(campaign);
  return printable(`The agent gets it when the campaign goes on: ${next}`);
}

function timelineText(campaign: Campaign, entries: TimelineEntry[]): string {
  if (entries.length === 0) return 'Nothing has run yet.';
  const figures = (entry: ReturnType<typeof totalOf>): string[] => [
    ...spanKinds.map((kind) => (entry[`${kind}_ms`] > 0 ? formatDuration(entry[`${kind}_ms`]) : '')),
    shortSpend(entry.spend),
  ];
  return columns([
    ['', 'AGENT', 'GATES', 'WAITING', 'SPEND', ''],
    ...entries.map((entry) => [entry.title, ...figures(entry), keepStart(titleOfWork(campaign, entry), 60)]),
    ['Total', ...figures(totalOf(entries))],
  ]);
}

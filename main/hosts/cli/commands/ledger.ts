import type { Command } from 'commander';
import { printable } from '#main/system/platform/printable.ts';
import type { SelfReportedLedger, SelfReportedList } from '#shared/schemas/self-reported.ts';
import { keepStart, plural, shortHash } from '#shared/text.ts';
import { reportedStatusWords, reportedVerdictWords, selfReportedNotice } from '#shared/wording/self-reported.ts';
import { helpGroups } from '../help-groups.ts';
import { api, print, repositoryOf, subcommand, type CommonOptions } from '../session.ts';
import { columns, marked, narrate, paint } from '../terminal.ts';

export function addLedgerCommand(program: Command): void {
  subcommand(program, 'ledger [branch]', 'list the ledgers that agents wrote without Belay, or show one')
    .helpGroup(helpGroups.upkeep)
    .action(async (branch: string | undefined, options: CommonOptions) => {
      const repo = await repositoryOf(options);
      if (branch === undefined) print(options, await api.ledgers.list({ repo }), listText);
      else print(options, await api.ledgers.open({ repo, branch }), ledgerText);
    });
}

/** They are not Belay's campaigns, so `status` only points at them. */
export async function mentionSelfReported(repo: string): Promise<void> {
  const { length } = await api.ledgers.list({ repo });
  if (length > 0)
    narrate({
      tone: 'plain',
      text: `This repository has ${plural(length, 'self-reported ledger')}: see \`belay ledger\`.`,
    });
}

function listText(ledgers: SelfReportedList): string {
  if (ledgers.length === 0)
    return 'No agent has written a ledger here without Belay. `belay status` lists Belay’s own.';
  const rows = ledgers.map(({ branch, updated_at }) => [branch, 'self-reported', updated_at]);
  return `${columns([['BRANCH', 'VERDICTS', 'WRITTEN'], ...rows])}\n\nOpen one with: belay ledger BRANCH`;
}

function ledgerText(ledger: SelfReportedLedger): string {
  const { branch, reported_status, reason, conclusions, verdicts, unreadable } = ledger;
  const table = (title: string, rows: string[][]): string | false =>
    rows.length > 0 &&
    `${paint('bold', title)}\n${columns(
      rows.map((row) => row.map((cell) => keepStart(cell, 80))),
      '  ',
    )}`;
  return [
    `${paint('bold', `${branch}: self-reported`)}\n${marked({ tone: 'warning', text: selfReportedNotice })}`,
    columns([[`${reportedStatusWords[reported_status]}${reason ? `: ${reason}` : '.'}`]]),
    table(
      'Self-reported outcomes',
      conclusions.map(({ subject, outcome, commit, title }) => [
        subject,
        `says ${outcome}`,
        shortHash(commit ?? ''),
        title,
      ]),
    ),
    table(
      'Self-reported verdicts',
      verdicts.map(({ subject, gate, verdict, exit_code, command }) => [
        subject,
        gate,
        reportedVerdictWords[verdict].toLowerCase(),
        exit_code === null ? '' : `exit ${exit_code}`,
        command ?? '',
      ]),
    ),
    unreadable.count > 0 &&
      marked({
        tone: 'warning',
        text: [`${plural(unreadable.count, 'line')} could not be read.`, ...unreadable.first].join('\n'),
      }),
    printable(`Ledger: ${ledger.ledger}`),
  ]
    .filter(Boolean)
    .join('\n\n');
}

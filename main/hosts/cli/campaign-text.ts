import { dirname } from 'node:path';
import { printable } from '#main/system/platform/printable.ts';
import { campaignFiles } from '#main/system/store/campaign-files.ts';
import type { Activity } from '#shared/ledger/activity.ts';
import { isActive } from '#shared/ledger/state.ts';
import { elapsedAt, type Campaign } from '#shared/ledger/summary.ts';
import { formatDuration, keepStart, oneLine, shortHash } from '#shared/text.ts';
import {
  describeStatus,
  isLeftToMerge,
  resumeCommand,
  shortSpend,
  signalWords,
  spendWords,
  workTally,
} from '#shared/wording/campaign.ts';
import { pullRequestWords } from '#shared/wording/forge.ts';
import { formatScore } from '#shared/wording/research.ts';

import { columns, paint } from './terminal.ts';

/** A terminal shows a campaign once, so its time has to include the step that is under way. */
export function upToNow(campaign: Campaign): Campaign {
  return { ...campaign, elapsed_ms: elapsedAt(campaign, Date.now()) };
}

/** `output` has the last lines of each lane that is at work. */
export function campaignText(campaign: Campaign, output: Record<number, string[]> = {}): string {
  const running = campaign.running.map((it) =>
    [
      printable(`${activityText(it)}${it.command ? `: ${it.command}` : ''}`),
      ...(output[it.lane] ?? []).map((line) => `${paint('dim', '  │')} ${printable(keepStart(line, 200))}`),
    ].join('\n'),
  );
  return [summaryText(campaign), ...running, printable(nextStep(campaign))].filter(Boolean).join('\n\n');
}

function activityText({ text, since }: Activity): string {
  return `${text}, for ${formatDuration(Date.now() - Date.parse(since))}`;
}

export function summaryText(campaign: Campaign): string {
  const { id, name, mode, status, signal, branch, base, tasks, experiments, report, reason } = campaign;
  const { title, tally } = workTally(campaign);
  const hasResult = mode === 'autoresearch' && status === 'ready';
  const facts = [
    ['Campaign', id],
    ['Branch', `${branch}, from ${base}`],
    ['Commits', String(countCommits(campaign))],
    [title, tally],
    ['Time', formatDuration(campaign.elapsed_ms)],
    ['Spend', spendWords(campaign.spend)],
    ...(campaign.override ? [['Override', oneLine(campaign.override)]] : []),
    ...(campaign.issue ? [['Issue', campaign.issue.url]] : []),
    ...(campaign.pull_request
      ? [['Forge', `${pullRequestWords(campaign.pull_request)} ${campaign.pull_request.url}`]]
      : []),
    ...(report ? [['Report', report]] : []),
  ];
  return [
    paint('bold', `${name}: ${describeStatus(campaign).toLowerCase()}${signal ? ` (${signal})` : ''}`) +
      (signal || status === 'waiting' || hasResult ? `\n${printable(reason)}` : ''),
    columns(facts),
    columns(
      experiments.map((it) => [
        it.id,
        it.verdict === 'keep' && !it.confirmed ? 'keep (unconfirmed)' : (it.verdict ?? 'open'),
        it.value === null ? '' : formatScore(it.value),
        keepStart(it.hypothesis.replace(/\s+/g, ' '), 100),
        shortSpend(it.spend),
        isLeftToMerge(campaign, it) ? 'not merged' : '',
      ]),
      '  ',
    ),
    columns(
      tasks.map((task) => [
        task.id,
        task.proof ?? 'open',
        task.commit ? shortHash(task.commit) : '',
        task.title,
        shortSpend(task.spend),
        isLeftToMerge(campaign, task) ? 'not merged' : '',
      ]),
      '  ',
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function countCommits({ tasks, experiments }: Campaign): number {
  const work = [...tasks, ...experiments.filter(({ verdict }) => verdict === 'keep')];
  return new Set(work.flatMap(({ commit }) => commit ?? [])).size;
}

function nextStep(campaign: Campaign): string {
  const { id, status, ledger } = campaign;
  if (status === 'merged' && campaign.unmerged) return `Merge the rest with: belay merge ${id}`;
  if (status === 'ready' && campaign.pull_request?.state === 'open')
    return `Comments and checks:     belay feedback ${id}\nUpdate the pull request: belay pr ${id}`;
  if (status === 'ready') return countCommits(campaign) > 0 ? `Next: belay review ${id}\nThen: belay merge ${id}` : '';
  if (status === 'waiting')
    return `What the agent drafted, if anything, is in ${campaignFiles(dirname(ledger)).draft}\nNext: belay approve ${id}`;
  if (isActive(status)) return `Follow it with: belay logs ${id} --follow\nStop it with:   belay stop ${id}`;
  return ['gave_up', 'stopped', 'interrupted'].includes(status) ? `Go on with: ${resumeCommand(campaign)}` : '';
}

export function abortedBanner({ name, signal, report }: Campaign): string {
  const rule = '='.repeat(72);
  return paint(
    'red',
    `${rule}\nTRACK ABORTED: ${name}\n${signal ? signalWords[signal] : ''}.\nReport: ${report}\n${rule}`,
    process.stderr,
  );
}

export function campaignsText(campaigns: Campaign[]): string {
  if (campaigns.length === 0)
    return 'No campaigns yet. `belay tracks` lists what you can run, and `belay demo` shows how it goes.';
  const rows = campaigns.map((campaign) => {
    const { id, status, signal, elapsed_ms, branch, pull_request } = campaign;
    return [
      id,
      signal && status === 'gave_up' ? `${status} (${signal})` : status,
      workTally(campaign).tally,
      formatDuration(elapsed_ms),
      pull_request ? `${branch} (#${pull_request.number}, ${pull_request.state})` : branch,
      campaign.running.map(activityText).join('; '),
    ];
  });
  const now = campaigns.some(({ running }) => running.length > 0) ? 'NOW' : '';
  return columns([['ID', 'STATUS', 'WORK', 'TIME', 'BRANCH', now], ...rows]);
}

/** Refused starts are not listed, but one refused on leaving the queue gets a warning, since nobody saw it fail. */
export function lateRefusals(newestFirst: Campaign[]): string[] {
  const isLatest = (it: Campaign): boolean =>
    newestFirst.find(({ repo, mode, name }) => repo === it.repo && mode === it.mode && name === it.name) === it;
  return newestFirst
    .filter((it) => it.status === 'refused' && it.queued_at && isLatest(it))
    .map(
      ({ id, name, reason }) =>
        `${name} was queued, and then could not start. ${reason.split('\n')[0]}\nRun it again, or dismiss this with: belay discard ${id}`,
    );
}

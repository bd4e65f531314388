import { dirname } from 'node:path';
import { printable } from '#main/system/platform/printable.ts';
import { campaignFiles } from '#main/system/store/campaign-files.ts';
import { isActive } from '#shared/ledger/state.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { formatDuration, keepStart, shortHash } from '#shared/text.ts';
import {
  resumeCommand,
  shortSpend,
  signalWords,
  spendWords,
  statusWords,
  workTally,
} from '#shared/wording/campaign.ts';
import { pullRequestWords } from '#shared/wording/forge.ts';
import { formatScore } from '#shared/wording/research.ts';
import { columns, paint } from './terminal.ts';

export function campaignText(campaign: Campaign): string {
  return [summaryText(campaign), printable(nextStep(campaign))].filter(Boolean).join('\n\n');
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
    ...(campaign.issue ? [['Issue', campaign.issue.url]] : []),
    ...(campaign.pull_request
      ? [['Forge', `${pullRequestWords(campaign.pull_request)} ${campaign.pull_request.url}`]]
      : []),
    ...(report ? [['Report', report]] : []),
  ];
  return [
    paint('bold', `${name}: ${statusWords[status].toLowerCase()}${signal ? ` (${signal})` : ''}`) +
      (signal || status === 'waiting' || hasResult ? `\n${printable(reason)}` : ''),
    columns(facts),
    columns(
      experiments.map((it) => [
        it.id,
        it.verdict === 'keep' && !it.confirmed ? 'keep (unconfirmed)' : (it.verdict ?? 'open'),
        it.value === null ? '' : formatScore(it.value),
        keepStart(it.hypothesis.replace(/\s+/g, ' '), 100),
        shortSpend(it.spend),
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
  if (status === 'ready' && campaign.pull_request?.state === 'open')
    return `Comments and checks:     belay feedback ${id}\nUpdate the pull request: belay pr ${id}`;
  if (status === 'ready') return countCommits(campaign) > 0 ? `Next: belay review ${id}\nThen: belay merge ${id}` : '';
  if (status === 'waiting')
    return `What the agent drafted, if anything, is in ${campaignFiles(dirname(ledger)).draft}\nNext: belay approve ${id}`;
  if (isActive(status)) return `Follow it with: belay status ${id}\nStop it with:   belay stop ${id}`;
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
    ];
  });
  return columns([['ID', 'STATUS', 'WORK', 'TIME', 'BRANCH'], ...rows]);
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

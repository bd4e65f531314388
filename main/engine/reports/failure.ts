import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stoppedFlag } from '#main/system/store/campaign-files.ts';
import { projectFolder } from '#main/system/store/home.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { escapeMarkdown, fenced, formatDuration, lastLines, shortHash, slug } from '#shared/text.ts';
import { spendReport } from '#shared/wording/agents.ts';
import { resumeCommand, signalWords } from '#shared/wording/campaign.ts';
import { doubtsReport, evidenceReport } from './evidence.ts';
import { parkedReport, uncommittedReport } from './parked.ts';
import type { Ending, Progress } from './progress.ts';
import { recommend } from './recommendation.ts';

const excerptLines = 50;

/** The path that a report and its full log share, without their endings. */
export function reportStem({ start: { repo, name } }: LaneState, now: Date): string {
  return join(projectFolder(repo), `${slug(name)}_${now.toISOString().replace(/[-:.]/g, '')}`);
}

/** Writes the report and the flag side by side, and returns the report's path. */
export function writeFailureReport(
  stem: string,
  state: LaneState,
  progress: Progress,
  ending: Ending,
  now: Date,
): string {
  const { repo, name, id } = state.start;
  writeFileSync(`${stem}.md`, failureReport(state, progress, ending, now));
  writeFileSync(stoppedFlag(repo, name), `campaign: ${id}\nsignal: ${ending.signal}\nreport: ${stem}.md\n`);
  return `${stem}.md`;
}

/** Indented, so that a line of output can never pass for one of the report's headings. */
function excerpt(text: string): string {
  return text.trim() ? fenced(lastLines(text, excerptLines).replace(/^(?=#)/gm, ' ')) : 'None.';
}

export function failureReport(state: LaneState, progress: Progress, ending: Ending, stoppedAt: Date): string {
  const {
    start,
    settings,
    commits,
    lane: { failcount, lastTurn },
  } = state;
  const { completed, current, failures } = progress;
  const { verdict, evidence, advice } = recommend(state, progress, ending);
  const taskRows = completed.map(
    ({ id, commit, summary }) =>
      `| ${escapeMarkdown(id)} | ${commit ? `\`${shortHash(commit)}\`` : 'none'} | ${escapeMarkdown(summary)} |`,
  );
  const table =
    taskRows.length > 0 ? `| Task | Commit | Summary |\n| --- | --- | --- |\n${taskRows.join('\n')}` : 'None.';
  const doubts = doubtsReport(state);
  // Other tasks may have failed and recovered since the one that it gave up on.
  const isLast = ending.task === undefined && state.lanes.length === 1;
  const ownFailures = failures.filter(({ task }) => task === current?.id);
  const failureBlocks = (isLast || ownFailures.length === 0 ? failures : ownFailures)
    .slice(-3)
    .map(
      ({ task, step, reason, output }) =>
        `### ${task === null ? step : `Task ${escapeMarkdown(task)}, ${step}`}\n\n${escapeMarkdown(reason)}${output.trim() && `\n\n${excerpt(output)}`}`,
    );
  const parked = parkedReport(state);
  const lastOwn = ownFailures.at(-1);
  const currentTask =
    current &&
    `- Task: ${escapeMarkdown(current.id)}, ${escapeMarkdown(current.title)}
- Step: ${current.step}

The agent's last output, in its own words:

${excerpt([lastTurn?.text, lastTurn?.error].filter(Boolean).join('\n'))}

Test failure:

${excerpt(lastOwn?.output || lastOwn?.reason || '')}`;

  return `# ${escapeMarkdown(start.name)} gave up

## Summary

${ending.signal ? signalWords[ending.signal] : ''}. ${escapeMarkdown(ending.reason)}

- Track: ${escapeMarkdown(start.name)}
- Branch: \`${start.branch}\`
- Started: ${start.at}
- Stopped: ${stoppedAt.toISOString()}
- Duration: ${formatDuration(state.elapsedMs)}
- Signal: \`${ending.signal}\`
- Spend: ${spendReport(state)}

## Tasks completed

${[doubts && `Doubts:\n\n${doubts}`, table, evidenceReport(state)].filter(Boolean).join('\n\n')}

## Current task

${currentTask ?? 'None: no task was in hand.'}${parked && `\n\nParked, and waiting:\n\n${parked}`}

## Last failures

${failureBlocks.join('\n\n') || 'None.'}

## Failcount

| Signal | Reached | Limit |
| --- | --- | --- |
| Red phase failures | ${failcount.red} | ${settings.failcount.red_phase_threshold} |
| Green phase failures | ${failcount.green} | ${settings.failcount.green_phase_threshold} |
| Working time without progress | ${formatDuration(state.lane.workedMs - failcount.progressAt)} | ${formatDuration(settings.failcount.no_progress_minutes * 60_000)} |

## Git state

\`${start.branch}\` over \`${start.base}\` at \`${shortHash(start.base_commit)}\`:

${fenced(
  commits
    .map(({ commit, subject }) => `${shortHash(commit)} ${subject}`)
    .toReversed()
    .join('\n') || '(no commits)',
)}

${uncommittedReport(state)}

## Recommendation

**${verdict}.** ${advice}

Evidence: ${escapeMarkdown(evidence)}

To go on: \`${resumeCommand(start)} --hint "…"\`. To keep the finished part: \`belay review ${start.id}\`.
`;
}

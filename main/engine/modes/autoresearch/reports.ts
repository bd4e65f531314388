import { currentNumber, experimentInHand } from '#shared/autoresearch/state.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { escapeMarkdown, formatDuration, shortHash } from '#shared/text.ts';
import { spendReport } from '#shared/wording/agents.ts';
import { formatScore, verdictTally } from '#shared/wording/research.ts';
import type { Progress } from '../../reports/progress.ts';
import { taskProgress } from '../../tasks/progress.ts';
import { stoppingReason } from './next.ts';
import { specOf } from './position.ts';

export function progress(state: CampaignState): Progress {
  const { research, work } = state;
  const { step, setbacks } = research.attempt;
  const tasks = taskProgress(state);
  const title =
    experimentInHand(research)?.hypothesis ?? (step === 'benchmark' ? 'Draft the benchmark' : 'Propose an experiment');
  const working =
    step !== 'hypothesize' || setbacks.length > 0 || state.lastTurn?.task === String(currentNumber(research));
  return {
    completed: [
      ...research.experiments.flatMap(({ id, hypothesis, judged, commit }) =>
        judged
          ? {
              id,
              commit: judged.verdict === 'keep' ? commit : null,
              summary: `${hypothesis} (${judged.verdict}: ${judged.reason})`,
            }
          : [],
      ),
      ...tasks.completed,
    ],
    current: work.cursor ? tasks.current : working ? { id: String(currentNumber(research)), title, step } : null,
    failures: [
      ...setbacks.map(({ experiment, reason, output }) => ({ task: experiment, step, reason, output, failing: null })),
      ...research.misses.map(({ subject, reason, tail }) => ({
        task: subject,
        step: 'measure',
        reason,
        output: tail,
        failing: null,
      })),
      ...tasks.failures,
    ],
  };
}

export function closingReport(state: CampaignState): string {
  const { start, research, verdicts, commits } = state;
  const spec = specOf(state);
  const experiments = research.experiments.flatMap(({ judged, ...rest }) => (judged ? { ...rest, ...judged } : []));
  const rows = experiments.map(({ id, hypothesis, verdict, confirmed, value, reason, commit }) => {
    const label = verdict === 'keep' && !confirmed ? 'keep, unconfirmed' : verdict;
    const cells = [
      id,
      escapeMarkdown(hypothesis),
      label,
      value === null ? '' : formatScore(value),
      escapeMarkdown(reason),
      commit ? `\`${shortHash(commit)}\`` : '',
    ];
    return `| ${cells.join(' | ')} |`;
  });
  const holdout =
    verdicts.holdout?.reason ??
    (spec.holdout
      ? 'The holdout was not run, with nothing to confirm.'
      : 'There is no holdout, so the result has been seen on this benchmark only.');
  return `# ${escapeMarkdown(start.name)}: closing note

\`${start.branch}\`, on \`${start.base}\` at \`${shortHash(start.base_commit)}\`. It took ${formatDuration(state.elapsedMs)}. ${spendReport(state)}.

## Result

${escapeMarkdown(verdicts['final-comparison']?.reason ?? '')}

${escapeMarkdown(holdout)}

${stoppingReason(state)} Experiments: ${verdictTally(experiments)}.

## Method

- Goal: ${escapeMarkdown(spec.goal)}
- Measured by: ${escapeMarkdown(spec.measure)} (${escapeMarkdown(spec.metric)}, ${spec.direction} is better)
- Editable: ${escapeMarkdown(spec.editable.join(', '))}
- ${escapeMarkdown(verdicts.noise?.reason ?? '')}

## Experiments

The hypotheses are the agent's words. Belay took every measurement.

| No. | Hypothesis | Verdict | ${escapeMarkdown(spec.metric)} | Why | Commit |
| --- | --- | --- | --- | --- | --- |
${rows.join('\n')}

## Next

\`results.tsv\` and \`chart.svg\` are beside this file. ${commits.length > 0 ? `Review the branch with \`belay review ${start.id}\`, then \`belay merge ${start.id}\`.` : `There is nothing to merge: \`belay discard ${start.id}\` puts the campaign away.`}
`;
}

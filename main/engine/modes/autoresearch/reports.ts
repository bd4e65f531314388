import { researchDoubts } from '#shared/autoresearch/doubts.ts';
import { currentNumber, experimentInHand, kept } from '#shared/autoresearch/state.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { escapeMarkdown, formatDuration, shortHash } from '#shared/text.ts';
import { spendReport } from '#shared/wording/agents.ts';
import { doubtWords, formatScore, verdictTally } from '#shared/wording/research.ts';
import type { Ending, Progress, Recommendation } from '../../reports/progress.ts';
import { taskProgress } from '../../tasks/progress.ts';
import { stoppingReason } from './next.ts';
import { specOf } from './position.ts';

export function progress(state: LaneState): Progress {
  const { research } = state;
  const { step, setbacks } = state.lane.attempt;
  const tasks = taskProgress(state);
  const title =
    experimentInHand(research, state.lane)?.hypothesis ??
    (step === 'benchmark' ? 'Draft the benchmark' : 'Propose an experiment');
  const working =
    step !== 'hypothesize' || setbacks.length > 0 || state.lane.lastTurn?.task === String(currentNumber(state));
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
    current: state.lane.cursor ? tasks.current : working ? { id: String(currentNumber(state)), title, step } : null,
    failures: [
      ...setbacks.map(({ experiment, reason, output }) => ({ task: experiment, step, reason, output, failing: null })),
      ...state.lane.misses.map(({ subject, reason, tail }) => ({
        task: subject,
        step: 'measure',
        reason,
        output: tail,
        failing: null,
      })),
      ...tasks.failures,
    ],
    recommend: state.lane.cursor ? undefined : recommendForResearch,
  };
}

export function closingReport(state: LaneState): string {
  const { start, research, verdicts, commits } = state;
  const spec = specOf(state);
  const experiments = research.experiments.flatMap(({ judged, ...rest }) => (judged ? { ...rest, ...judged } : []));
  const doubts = researchDoubts(state);
  const rows = experiments.map(({ id, hypothesis, verdict, confirmed, value, reason, commit }) => {
    const label = [
      verdict,
      verdict === 'keep' && !confirmed && 'unconfirmed',
      doubts.some(({ task }) => task === id) && 'in doubt',
    ]
      .filter(Boolean)
      .join(', ');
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
  const keeps = kept(research);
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
${doubtsSection(state)}
## Method

- Goal: ${escapeMarkdown(spec.goal)}
- Measured by: ${escapeMarkdown(spec.measure)} (${escapeMarkdown(spec.metric)}, ${spec.direction} is better)
- Editable: ${escapeMarkdown(spec.editable.join(', '))}
- ${escapeMarkdown(verdicts.noise?.reason ?? '')}
- Keeps with a second opinion, which is a model's: ${keeps.filter(({ opinion }) => opinion).length} of ${keeps.length}

## Experiments

The hypotheses are the agent's words. Belay took every measurement.

| No. | Hypothesis | Verdict | ${escapeMarkdown(spec.metric)} | Why | Commit |
| --- | --- | --- | --- | --- | --- |
${rows.join('\n')}

## Next

\`results.tsv\` and \`chart.svg\` are beside this file. ${commits.length > 0 ? `Review the branch with \`belay review ${start.id}\`, then \`belay merge ${start.id}\`.` : `There is nothing to merge: \`belay discard ${start.id}\` puts the campaign away.`}
`;
}

function doubtsSection(state: LaneState): string {
  const lines = researchDoubts(state).map(
    (doubt) =>
      `- ${doubt.task ? `Experiment ${doubt.task}` : 'The whole research'}. ${escapeMarkdown(doubtWords(doubt))}`,
  );
  return lines.length > 0 ? `\n## Doubts\n\n${lines.join('\n')}\n` : '';
}

function recommendForResearch({ signal, reason: evidence }: Ending): Recommendation {
  return signal === 'budget'
    ? {
        verdict: 'Review carefully',
        evidence,
        advice: 'Merge the kept experiments, or resume, which starts the budget afresh.',
      }
    : {
        verdict: 'Spec needs a clearer plan',
        evidence,
        advice: 'Say in the goal or in a hint where to look, or widen `editable`. Then resume.',
      };
}

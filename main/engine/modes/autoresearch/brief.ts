import { researchDoubts } from '#shared/autoresearch/doubts.ts';
import { currentNumber, experimentInHand, sinceLastKeep } from '#shared/autoresearch/state.ts';
import { formatScore } from '#shared/wording/research.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { fenced, keepStart, lastLines } from '#shared/text.ts';
import type { TurnAction } from '../../director/mode.ts';
import { projectView } from '../../director/project-view.ts';
import { besideView } from './beside.ts';
import { resultsTable } from './exports.ts';
import { historyOf, testOf } from './schedule.ts';
import { incumbentOf, specOf } from './position.ts';
import { smallestGain } from './statistics.ts';

const restlessAfter = 5;

/** The agent's next turn. Nothing here may mention the holdout. */
export function researchTurn(state: LaneState): TurnAction {
  const { research } = state;
  const { step, setbacks } = state.lane.attempt;
  const task = String(currentNumber(state));
  const last = setbacks.at(-1);
  const drafting = step === 'benchmark';
  const known = research.draft?.known.map(({ goal, measure, metric, direction, editable, pattern }) =>
    JSON.stringify({ goal, measure, metric, direction, editable, pattern }),
  );
  return {
    kind: 'turn',
    step,
    task,
    attempt: setbacks.length + 1,
    conversation: `experiment ${task}`,
    brief: drafting ? 'benchmark-brief' : 'research-brief',
    instruction: step,
    documents: drafting ? {} : { 'results.tsv': resultsTable(state) },
    protect: step === 'hypothesize' ? 'everything' : [],
    view: {
      ...projectView(state),
      ...(drafting ? { goal: research.draft?.goal, known } : researchView(state)),
      reason: last?.reason,
      output: last?.output.trim() && fenced(lastLines(last.output, 60)),
    },
  };
}

function researchView(state: LaneState): Record<string, unknown> {
  const { research, head, start } = state;
  const spec = specOf(state);
  const { goal, measure, metric, direction, editable, experiments, plateau } = spec;
  const { level, deviation } = incumbentOf(state);
  const fruitless = sinceLastKeep(research);
  const doubts = researchDoubts(state);
  const results = research.experiments.flatMap(({ id, hypothesis, prediction, judged }) => {
    const said = hypothesis
      ? `${keepStart(hypothesis, 400)} (predicted: ${keepStart(prediction, 150)})`
      : 'No hypothesis.';
    const doubt = doubts.find(({ task }) => task === id);
    const caution = doubt ? ` In doubt: ${keepStart(doubt.text, 250)}` : '';
    return judged
      ? `${id}. [${judged.verdict}] ${said} Result: ${keepStart(judged.reason, 250)}${caution}`.replace(/\s+/g, ' ')
      : [];
  });
  const shown = results.slice(-limits.resultsInPrompt);
  const history = historyOf(research.measurements, head.tree, spec);
  return {
    name: start.name,
    goal,
    measure,
    metric,
    direction,
    editable: editable.map((pattern) => `\`${pattern}\``).join(', '),
    level: formatScore(level),
    noise: deviation > 0 && {
      deviation: formatScore(deviation, 2),
      smallestGain: formatScore(smallestGain(history, testOf(spec)), 2),
    },
    left: experiments - research.settled,
    results: shown,
    older: results.length - shown.length,
    fruitless: fruitless >= Math.min(restlessAfter, Math.ceil(plateau / 2)) && fruitless,
    experiment: experimentInHand(research, state.lane),
    ...besideView(state),
  };
}

import type { Outlook } from '#shared/autoresearch/rows.ts';
import { signed, testOf, type Rule } from './schedule.ts';
import { levelOf, noiseOf, smallestGain } from './statistics.ts';

/** A guess, since no agent has worked yet: a hypothesis and an edit. */
const agentMsPerExperiment = 3 * 60_000;
/** The average for a fruitless experiment, as simulated. */
const measurementsPerExperiment = 2.3;

export function outlookOf(
  history: number[][],
  rule: Rule,
  cost: { hours: number; testsMs: number; measureMs: number },
): Outlook {
  const greedy = rule.repeats === 1;
  const experimentMs = agentMsPerExperiment + cost.testsMs + cost.measureMs * (greedy ? 1 : measurementsPerExperiment);
  const closingMs = cost.measureMs * 2 * closingPairs(rule);
  return {
    level: signed(levelOf(history), rule),
    deviation: noiseOf(history).deviation,
    smallestGain: greedy ? null : smallestGain(history, testOf(rule)),
    fit: Math.max(0, Math.floor((cost.hours * 3_600_000 - closingMs) / experimentMs)),
  };
}

/** An interval from fewer than three pairs would be too wide to say anything. */
export function closingPairs({ repeats }: Rule): number {
  return Math.max(3, repeats);
}

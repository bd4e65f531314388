import type { Research } from '#shared/autoresearch/defaults.ts';
import { currentNumber, kept } from '#shared/autoresearch/state.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { closingPairs } from './outlook.ts';
import {
  historyOf,
  nextInContest,
  noiseOrder,
  pairOrder,
  pairsOf,
  signed,
  type Contest,
  type Order,
} from './schedule.ts';
import { levelOf, noiseOf } from './statistics.ts';

// Reads a campaign's state in the schedule's terms.

export function specOf({ research }: LaneState): Research {
  if (!research.spec) throw new Error('The research has no benchmark yet.');
  return research.spec;
}

export function contestOf(state: LaneState): Contest {
  const {
    head,
    lane: { tree },
  } = state;
  return { experiment: currentNumber(state), incumbent: head.tree, candidate: tree };
}

export function closingContest({ research, head }: LaneState): Contest {
  return { experiment: 0, incumbent: research.baselineTree, candidate: head.tree };
}

export function incumbentOf(state: LaneState, tree = state.head.tree): { level: number; deviation: number } {
  const spec = specOf(state);
  const history = historyOf(state.research.measurements, tree, spec);
  // A task from a review changes the incumbent, which is measured again only once there is something to compare it with.
  if (history.length === 0) return { level: kept(state.research).at(-1)?.judged?.value ?? 0, deviation: 0 };
  return { level: signed(levelOf(history), spec), deviation: noiseOf(history).deviation };
}

/** A holdout is tried once before it is needed, though never in the middle of a task from a review. */
export function isHoldoutDue({ research, lane }: LaneState): boolean {
  return research.holdoutUntried && !lane.cursor;
}

/** The measurement that the campaign needs at this point, if any. The `measure` gate takes exactly this one. */
export function dueMeasurement(state: LaneState): Order | null {
  const {
    research,
    verdicts,
    head,
    lane: { tree },
  } = state;
  const { measurements } = research;
  const { attempt } = state.lane;
  const spec = specOf(state);
  if (attempt.step === 'benchmark') return noiseOrder(measurements, tree, 0, { ...spec, repeats: 1 });
  if (!verdicts.noise) return noiseOrder(measurements, head.tree, 0, spec);
  if (isHoldoutDue(state)) return { purpose: 'trial', side: 'incumbent', tree: research.baselineTree, experiment: 0 };
  if (attempt.step === 'experiment' && attempt.turn) {
    const next = nextInContest(measurements, contestOf(state), spec);
    return typeof next === 'string' ? null : next;
  }
  const contest = closingContest(state);
  const purpose = verdicts['final-comparison']?.tree === head.tree ? 'holdout' : 'final';
  if (kept(research).length === 0 || (purpose === 'holdout' && !spec.holdout)) return null;
  const done = pairsOf(measurements, purpose, contest, spec).length >= closingPairs(spec);
  return done ? null : pairOrder(measurements, purpose, contest);
}

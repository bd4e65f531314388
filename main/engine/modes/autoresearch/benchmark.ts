import { progressed } from '#shared/policy/failcount.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { giveUp, record, type Action } from '../../director/mode.ts';
import { researchTurn } from './brief.ts';
import { receiptOf, roundsUsed, sendBack } from './experiment.ts';
import { readBenchmark } from './replies.ts';
import { dueMeasurement } from './position.ts';

/** Has the agent turn a goal into a benchmark that really gives a score, and commits it for a person to approve. */
export function draftBenchmark(state: LaneState, goal: string): Action {
  const {
    research,
    head,
    start,
    lane: { tree },
  } = state;
  const { turn, setbacks } = state.lane.attempt;
  if (roundsUsed(state) >= limits.researchRounds)
    return giveUp('no_progress', `The agent could not draft a working benchmark. ${setbacks.at(-1)?.reason}`);
  if (!turn) return researchTurn(state);
  if (turn.withheld) return sendBack(state, { reason: turn.withheld, tail: '' });
  if (!research.spec) {
    const result = readBenchmark(turn.text, goal);
    return 'problem' in result
      ? sendBack(state, { reason: result.problem, tail: '' })
      : record({ type: 'research_set', spec: result.reply });
  }
  for (const gate of ['edit-scope', 'tests']) {
    const receipt = receiptOf(state, gate);
    if ('kind' in receipt) return receipt;
    if (receipt.verdict !== 'pass') return sendBack(state, receipt);
  }
  const [miss] = state.lane.misses;
  if (miss) return sendBack(state, miss);
  if (dueMeasurement(state)) return { kind: 'gate', gate: 'measure', subject: 'baseline' };
  if (tree === head.tree)
    return record({
      type: 'benchmark_accepted',
      tree,
      failcount: progressed(state.lane.failcount, state.lane.workedMs),
    });
  return {
    kind: 'commit',
    tree,
    files: {},
    message: `Add a benchmark of ${research.spec.metric}\n\nResearch: ${start.name}`,
  };
}

/** Makes a person's edit or commit part of a drafted benchmark, which is then measured afresh. Null if there is none. */
export function takeHandEdits(state: LaneState): Action | null {
  const { research, head, start, lane } = state;
  if (!research.benchmarkOpen || lane.cursor) return null;
  const { tree, result } = lane;
  if (tree === head.tree) return tree === research.baselineTree ? null : record({ type: 'benchmark_accepted', tree });
  if (result?.type !== 'receipt' || result.gate !== 'tests' || result.tree !== tree)
    return { kind: 'gate', gate: 'tests', subject: '0' };
  if (result.verdict !== 'pass')
    return giveUp(
      'environment',
      `The tests fail with your edit to the benchmark. ${result.reason} Mend it in ${lane.workspace}, then resume.`,
    );
  return { kind: 'commit', tree, files: {}, message: `Edit the benchmark by hand\n\nResearch: ${start.name}` };
}

import jStat from 'jstat';
import { doubtsOn } from '#shared/autoresearch/doubts.ts';
import type { ExperimentVerdict } from '#shared/autoresearch/rows.ts';
import { currentNumber, experimentInHand, isCandidates, type Experiment } from '#shared/autoresearch/state.ts';
import { progressed } from '#shared/policy/failcount.ts';
import type { Row } from '#shared/ledger/rows.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { keepStart } from '#shared/text.ts';
import { doubtWords } from '#shared/wording/research.ts';
import { conflictWords } from '../../director/conflicts.ts';
import { isBranchTaken } from '../../director/lane-rules.ts';
import { giveUp, record, wait, type Action, type CommitAction } from '../../director/mode.ts';
import { researchTurn } from './brief.ts';
import { readAbandonment, readHypothesis } from './replies.ts';
import { seekSecondOpinion } from './second-opinion.ts';
import { evidenceOf, signed } from './schedule.ts';
import { contestOf, dueMeasurement, incumbentOf, specOf } from './position.ts';

/** The receipt of a gate on the work in hand, or the action that gets one. */
export function receiptOf(state: LaneState, gate: string): Row<'receipt'> | Action {
  const { attempt, tree } = state.lane;
  const receipt = attempt.receipts[gate];
  return receipt?.tree === tree ? receipt : { kind: 'gate', gate, subject: String(currentNumber(state)) };
}

export function sendBack(state: LaneState, { reason, tail }: Pick<Row<'receipt'>, 'reason' | 'tail'>): Action {
  const { step, turn } = state.lane.attempt;
  const experiment = String(currentNumber(state));
  return record({ type: 'sent_back', experiment, step, reason, output: tail, counted: turn?.outcome !== 'stalled' });
}

export function roundsUsed({ lane }: LaneState): number {
  return lane.attempt.setbacks.filter(({ counted }) => counted).length;
}

function judge(state: LaneState, verdict: ExperimentVerdict, reason: string, value: number | null = null): Action {
  return record({
    type: 'experiment_judged',
    experiment: String(currentNumber(state)),
    verdict,
    value,
    reason,
    tree: state.lane.tree,
    confirmed: verdict === 'keep' && specOf(state).repeats > 1,
    incumbent: incumbentOf(state, verdict === 'keep' ? state.lane.tree : state.campaign.head.tree),
    failcount: progressed(state.lane.failcount, state.lane.workedMs),
  });
}

/** Another round, while there is one. The clock, and not a verdict, ends a turn that ran out of time. */
function retryOr(
  state: LaneState,
  verdict: ExperimentVerdict,
  failure: Pick<Row<'receipt'>, 'reason' | 'tail'>,
): Action {
  const lastRound = roundsUsed(state) + 1 >= limits.researchRounds && state.lane.attempt.turn?.outcome !== 'stalled';
  return lastRound ? judge(state, verdict, failure.reason) : sendBack(state, failure);
}

/** One experiment, from its hypothesis to its commit or its ref. */
export function advanceExperiment(state: LaneState): Action {
  const inHand = experimentInHand(state.research, state.lane);
  if (inHand?.judged)
    return inHand.judged.verdict === 'keep'
      ? (seekSecondOpinion(state, inHand, inHand.judged) ?? commitKeep(state, inHand, inHand.judged))
      : { kind: 'park' };
  const { turn } = state.lane.attempt;
  if (!turn) return researchTurn(state);
  if (!inHand) return deliberate(state, turn);
  return returnConflict(state, turn) ?? passGates(state, turn) ?? followIncumbent(state) ?? measureAndDecide(state);
}

/** A candidate counts only against the incumbent that it would replace, so it moves on to another lane's keep. */
function followIncumbent(state: LaneState): Action | null {
  if (isBranchTaken(state)) return wait;
  return state.lane.base ? { kind: 'rebase' } : null;
}

/** A conflict with another lane's keep goes back to the agent, and uses up no round. */
function returnConflict(state: LaneState, turn: Row<'turn_ended'>): Action | null {
  const { rebased } = state.lane;
  if (!rebased || rebased.seq < turn.seq || rebased.conflicts.length === 0) return null;
  const reason = conflictWords(rebased.conflicts);
  return record({ type: 'sent_back', experiment: turn.task, step: 'experiment', reason, output: '', counted: false });
}

function deliberate(state: LaneState, turn: Row<'turn_ended'>): Action {
  const review = receiptOf(state, 'hypothesis-review');
  if ('kind' in review) return review;
  const result = readHypothesis(turn.text, state.research.experiments);
  // Another lane may have set the same hypothesis since the gate passed this one.
  if ('problem' in result) return retryOr(state, 'refused', { reason: result.problem, tail: '' });
  return record({
    type: 'hypothesis_set',
    experiment: turn.task,
    ...result.reply,
    failcount: progressed(state.lane.failcount, state.lane.workedMs),
  });
}

function passGates(state: LaneState, turn: Row<'turn_ended'>): Action | null {
  if (turn.withheld) return retryOr(state, 'refused', { reason: turn.withheld, tail: '' });
  const scope = receiptOf(state, 'edit-scope');
  if ('kind' in scope) return scope;
  if (scope.verdict === 'fail') return judge(state, 'refused', scope.reason);
  if (scope.verdict === 'none') {
    const why = readAbandonment(turn.text);
    return why ? judge(state, 'discard', `The agent gave it up, and says: ${why}`) : retryOr(state, 'refused', scope);
  }
  for (const gate of ['tests', ...projectGatesOnExperiments(state)]) {
    const receipt = receiptOf(state, gate);
    if ('kind' in receipt) return receipt;
    if (receipt.verdict !== 'pass') return retryOr(state, 'crash', receipt);
  }
  return null;
}

/** A project's own commands in these phases judge every experiment, so that nothing is kept which would fail them at the end. */
export function projectGatesOnExperiments({ start: { pack } }: LaneState): string[] {
  return pack.phases
    .filter(({ name }) => name === 'experiment' || name === 'gate')
    .flatMap(({ gates }) => gates.flatMap(({ name, command }) => (command ? name : [])));
}

function measureAndDecide(state: LaneState): Action {
  const {
    research,
    lane: { tree, misses },
  } = state;
  // Code that has crashed once gets no second chance without a repair.
  const subject = String(currentNumber(state));
  const crash = state.receipts.findLast(
    (it) => it.subject === subject && it.tree === tree && it.verdict === 'fail' && isCandidates(it),
  );
  if (crash) return retryOr(state, 'crash', crash);
  const miss = misses.at(-1);
  if (miss && misses.length >= limits.missesInARow)
    return giveUp('environment', `The incumbent can no longer be measured. ${miss.reason}`);
  if (dueMeasurement(state)) return { kind: 'gate', gate: 'measure', subject };
  const receipt = receiptOf(state, 'significance');
  if ('kind' in receipt) return receipt;
  const spec = specOf(state);
  const { pairs = [], screening = 0 } = evidenceOf(research.measurements, contestOf(state), spec) ?? {};
  const score = pairs.length > 0 ? jStat.mean(pairs.map(({ candidate }) => candidate)) : screening;
  return judge(state, receipt.verdict === 'pass' ? 'keep' : 'discard', receipt.reason, signed(score, spec));
}

function commitKeep(state: LaneState, experiment: Experiment, judged: Row<'experiment_judged'>): CommitAction {
  const { id, hypothesis, prediction } = experiment;
  const subject = keepStart(hypothesis.replace(/\s+/g, ' '), 200);
  const paragraphs = [
    subject,
    subject !== hypothesis && hypothesis,
    `The agent predicted: ${prediction}`,
    `Measured: ${judged.reason}`,
    ...doubtsOn(state, id).map((doubt) => `In doubt: ${doubtWords(doubt)}`),
    `Research: ${state.start.name}\nExperiment: ${id}\nResult: ${judged.confirmed ? 'confirmed' : 'unconfirmed'}`,
  ];
  return { kind: 'commit', tree: judged.tree, files: {}, message: paragraphs.filter(Boolean).join('\n\n') };
}

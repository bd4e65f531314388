import { currentNumber, experimentInHand, isCandidates, kept, sinceLastKeep } from '#shared/autoresearch/state.ts';
import { hasHadTurn, hasLanes, isAtWork } from '#shared/ledger/lane.ts';
import type { Row } from '#shared/ledger/rows.ts';
import { campaignSubject, inLane, type LaneState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { plural } from '#shared/text.ts';
import { budgetProblem } from '../../director/budget.ts';
import { mayTakeWork, otherLanes } from '../../director/lane-rules.ts';
import { giveUp, record, wait, type Action } from '../../director/mode.ts';
import { passPhase, refuseOrGiveUp } from '../../director/phases.ts';
import { workOnTasks } from '../../tasks/next.ts';
import { afterFailedIntegration } from '../../tasks/repair.ts';
import { draftBenchmark, takeHandEdits } from './benchmark.ts';
import { advanceExperiment, projectGatesOnExperiments } from './experiment.ts';
import { dueMeasurement, isHoldoutDue, specOf } from './position.ts';

/** The gates that are passed experiment by experiment, and not once for the branch. */
const ownGates = ['hypothesis-review', 'edit-scope', 'tests', 'measure', 'significance'];
const closingGates = ['final-comparison', 'holdout'];

export function next(state: LaneState): Action {
  const opening = (): Action | null => prepare(state) ?? tryHoldout(state);
  // Whatever is about the campaign as a whole is the first lane's.
  if (state.lane.id > 0) return (!state.verdicts.noise || opening() ? null : experiment(state)) ?? wait;
  return opening() ?? experiment(state) ?? awaitOtherLanes(state) ?? close(state);
}

/** The closing comparisons are of the tip, once nothing can move it any more. */
function awaitOtherLanes(state: LaneState): Action | null {
  const goesOn = otherLanes(state).some(
    (lane) => isAtWork(lane) && (lane.open !== null || experiment(inLane(state.campaign, lane)) !== null),
  );
  return goesOn ? wait : state.lane.base ? { kind: 'rebase' } : null;
}

function prepare(state: LaneState): Action | null {
  const { research, verdicts } = state;
  const options = { anyTree: true, onFailure: (receipt: Row<'receipt'>) => refuseOrGiveUp(state, receipt) };
  const checked = passPhase(state, 'hypothesize', { ...options, except: ['noise', 'benchmark-approval'] });
  if (checked) return checked;
  // A gate that the unchanged code fails would fail every experiment of the night.
  for (const gate of hasHadTurn(state) ? [] : projectGatesOnExperiments(state)) {
    const receipt = verdicts[gate];
    if (!receipt) return { kind: 'gate', gate, subject: campaignSubject };
    if (receipt.verdict !== 'pass') return options.onFailure(receipt);
  }
  if (research.draft && state.lane.attempt.step === 'benchmark') return draftBenchmark(state, research.draft.goal);
  const edited = takeHandEdits(state);
  if (edited) return edited;
  if (!verdicts.noise) {
    const [miss] = state.lane.misses;
    const remedy = `It must exit with 0, and print one line such as \`${specOf(state).metric}: 41.7\`. Mend it and commit, or correct \`measure\`, \`metric\` or \`pattern\`.`;
    if (miss)
      return refuseOrGiveUp(state, { ...miss, reason: `The baseline cannot be measured. ${miss.reason} ${remedy}` });
    if (dueMeasurement(state)) return { kind: 'gate', gate: 'measure', subject: 'baseline' };
  }
  return passPhase(state, 'hypothesize', { ...options, except: research.draft ? [] : ['benchmark-approval'] });
}

/** A holdout that cannot run is better found now than in the morning. */
function tryHoldout(state: LaneState): Action | null {
  if (!isHoldoutDue(state)) return null;
  const miss = state.lane.misses.find(({ facts }) => facts.measurement?.purpose === 'trial');
  if (!miss) return { kind: 'gate', gate: 'measure', subject: 'holdout-trial' };
  const remedy = `It must exit with 0, and print \`${specOf(state).metric}\` as the measuring command does. Mend it and commit, or correct or remove \`holdout\`.`;
  return refuseOrGiveUp(state, { ...miss, reason: `The holdout could not be measured. ${miss.reason} ${remedy}` });
}

/** Why there will be no more experiments, if so. */
export function stoppingReason(state: LaneState): string | null {
  const { experiments, plateau } = specOf(state);
  if (state.research.settled >= experiments) return `It ran all of its ${plural(experiments, 'experiment')}.`;
  return sinceLastKeep(state.research) >= plateau
    ? `It stopped on a plateau, after ${plural(plateau, 'experiment')} in a row without a keep.`
    : null;
}

function experiment(state: LaneState): Action | null {
  const {
    research,
    head,
    lane: { tree, attempt },
  } = state;
  const inHand = experimentInHand(research, state.lane);
  const isTaken = attempt.number !== undefined;
  // Tasks that a review sends back are worked on between experiments.
  const task = isTaken ? null : workOnTasks(state);
  if (task) return task;
  const take =
    hasLanes(state) && !isTaken && record({ type: 'experiment_taken', experiment: String(currentNumber(state)) });
  if (inHand?.judged || attempt.turn) return take || advanceExperiment(state);
  if (!inHand && tree !== head.tree) return { kind: 'park' };
  if (!isTaken && (stoppingReason(state) || research.taken >= specOf(state).experiments)) return null;
  if (research.idleInARow >= limits.idleExperiments)
    return giveUp(
      'no_progress',
      `The agent brought no usable hypothesis, or no change, to ${plural(research.idleInARow, 'experiment')} in a row.`,
    );
  if (budgetProblem(state)) return null;
  return take ? (mayTakeWork(state) ? take : wait) : advanceExperiment(state);
}

function close(state: LaneState): Action {
  const { start, verdicts, research } = state;
  const onFailure = (receipt: Row<'receipt'>): Action => afterFailedIntegration(state, receipt);
  const except = [...ownGates, ...closingGates, 'merge'];
  const phases = state.commits.length > 0 ? start.pack.phases.slice(1) : [];
  const pending = phases.reduce<Action | null>(
    (found, { name }) => found ?? passPhase(state, name, { except, onFailure }),
    null,
  );
  const hasHoldout = specOf(state).holdout !== undefined && kept(research).length > 0;
  const comparing = pending ?? compare(state, 'final-comparison') ?? (hasHoldout ? compare(state, 'holdout') : null);
  if (comparing) return comparing;
  const result = closingGates.flatMap((gate) => verdicts[gate]?.reason ?? []).join(' ');
  return stoppingReason(state)
    ? { kind: 'finish', ending: { status: 'ready', signal: null, reason: result } }
    : giveUp('budget', `${budgetProblem(state)} ${result}`);
}

/** A comparison that shows no gain is a result, and no failure of the campaign. */
function compare(state: LaneState, gate: string): Action | null {
  if (state.verdicts[gate]?.tree === state.head.tree) return null;
  const misses = state.lane.misses.filter(({ subject }) => subject === gate);
  const due = !misses.some(isCandidates) && misses.length < limits.missesInARow && dueMeasurement(state);
  return due ? { kind: 'gate', gate: 'measure', subject: gate } : { kind: 'gate', gate, subject: campaignSubject };
}

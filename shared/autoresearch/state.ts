import type { z } from 'zod';
import type { Lane } from '../ledger/lane.ts';
import type { Row } from '../ledger/rows.ts';
import { campaignSubject, type CampaignState, type LaneState } from '../ledger/state.ts';
import type { Opinion } from '../proof/opinion.ts';
import { withDefaults, yardstickKeys, type Research } from './defaults.ts';
import type { measurementSchema } from './rows.ts';
import type { ResearchSpec } from './spec.ts';

export interface Measurement extends Omit<z.infer<typeof measurementSchema>, 'value'> {
  /** The experiment that it was taken for, or 0 before the first. */
  experiment: number;
  tree: string;
  value: number;
}

export interface Experiment {
  id: string;
  hypothesis: string;
  prediction: string;
  /** The log that holds its patch. */
  patch: string | null;
  judged: Row<'experiment_judged'> | null;
  /** The tree that it was judged against. */
  incumbentTree?: string;
  /** Absent until a second opinion has been sought, and null if none was given. */
  opinion?: Opinion | null;
  /** Where its work is: on the branch for a keep, and else under `ref`. */
  commit: string | null;
  ref: string | null;
}

/** Where the benchmark's draft, or the experiment in hand, stands. */
export interface Attempt {
  /** The experiment's number, once it is this lane's. */
  number?: number;
  step: Row<'sent_back'>['step'];
  /** The agent's finished turn in this step, and the latest receipt of each gate since. */
  turn: Row<'turn_ended'> | null;
  receipts: Record<string, Row<'receipt'>>;
  setbacks: Row<'sent_back'>[];
  /** How the turn for a second opinion on the keep ended. */
  review?: Row<'turn_ended' | 'turn_skipped'>;
}

export interface ResearchState {
  draft: Row<'research_goal_set'> | null;
  spec: Research | null;
  /** The log that holds a drafted benchmark's patch. */
  benchmarkPatch: string | null;
  /** The tree that the gain is counted from: the base, with a drafted benchmark. */
  baselineTree: string;
  /** A drafted benchmark is accepted and no turn has begun since, so any change to the files is a person's. */
  benchmarkOpen: boolean;
  /** The holdout has been set or changed, and neither tried nor overtaken by an experiment. */
  holdoutUntried: boolean;
  measurements: Measurement[];
  /** In the order of their numbers. */
  experiments: Experiment[];
  /** The highest number that a lane has taken. */
  taken: number;
  /** How many experiments have been judged, and committed or put away. */
  settled: number;
  /** How many of those have been put away since the last keep. */
  fruitless: number;
  /** Experiments since the last resume, in a row, to which the agent brought nothing. */
  idleInARow: number;
}

export const attemptAt = (step: Attempt['step']): Attempt => ({ step, turn: null, receipts: {}, setbacks: [] });

export function emptyResearch(baselineTree: string): ResearchState {
  return {
    draft: null,
    spec: null,
    benchmarkPatch: null,
    baselineTree,
    benchmarkOpen: false,
    holdoutUntried: false,
    measurements: [],
    experiments: [],
    taken: 0,
    settled: 0,
    fruitless: 0,
    idleInARow: 0,
  };
}

/** The number of the experiment in hand, or of the next. A benchmark's draft is 0. */
export function currentNumber({ research, lane }: LaneState): number {
  return lane.attempt.step === 'benchmark' ? 0 : (lane.attempt.number ?? research.taken + 1);
}

export function experimentInHand({ experiments }: ResearchState, { attempt }: Lane): Experiment | undefined {
  return experiments.findLast(({ id }) => Number(id) === attempt.number);
}

/** Those of all lanes. */
export function experimentsInHand({ research, lanes }: CampaignState): Experiment[] {
  return lanes.flatMap((lane) => experimentInHand(research, lane) ?? []);
}

/** In the order of their commits. */
export function kept({ experiments }: ResearchState): Experiment[] {
  return experiments
    .filter(({ judged }) => judged?.verdict === 'keep')
    .toSorted((a, b) => (a.judged?.seq ?? 0) - (b.judged?.seq ?? 0));
}

export function sinceLastKeep({ fruitless }: ResearchState): number {
  return fruitless;
}

export function isCandidates({ facts }: Row<'receipt'>): boolean {
  return facts.measurement?.side === 'candidate';
}

export function foldResearch(state: CampaignState, lane: Lane, row: Row): void {
  const { research } = state;
  const inHand = experimentInHand(research, lane);
  switch (row.type) {
    case 'research_goal_set':
      research.draft = row;
      lane.attempt = attemptAt('benchmark');
      break;
    case 'research_set':
      setSpec(state, row.spec);
      break;
    case 'benchmark_accepted':
      research.baselineTree = row.tree;
      research.benchmarkOpen = true;
      delete state.verdicts.noise;
      lane.attempt = attemptAt('hypothesize');
      break;
    case 'turn_started':
      research.holdoutUntried = false;
      research.benchmarkOpen = false;
      break;
    case 'waiting':
      if (research.benchmarkOpen) lane.settled = true;
      break;
    case 'turn_ended':
    case 'turn_skipped':
      foldTurn(inHand, lane, row);
      break;
    case 'experiment_reviewed':
      if (inHand) inHand.opinion = row.opinion;
      break;
    case 'hypothesis_set':
      lane.attempt = attemptAt('experiment');
      add(research, lane, opened(row));
      break;
    case 'experiment_taken':
      take(research, lane, row.experiment);
      break;
    case 'lane_opened':
      if (!row.lost || !inHand) break;
      lane.attempt = { ...attemptAt('experiment'), number: lane.attempt.number };
      inHand.judged = null;
      delete inHand.opinion;
      break;
    case 'sent_back':
      lane.attempt = { ...attemptAt(row.step), number: lane.attempt.number, setbacks: [...lane.attempt.setbacks, row] };
      lane.misses = [];
      if (row.step !== 'benchmark') break;
      research.spec = null;
      research.measurements = [];
      break;
    case 'receipt':
      foldReceipt(research, lane, row);
      break;
    case 'experiment_judged':
      judge(research, lane, row);
      if (inHand) inHand.incumbentTree = state.head.tree;
      break;
    case 'committed':
    case 'parked':
      if (!inHand?.judged || lane.cursor) break;
      inHand.commit = row.commit ?? null;
      inHand.ref = row.type === 'parked' ? row.ref : null;
      research.settled++;
      research.fruitless = inHand.judged.verdict === 'keep' ? 0 : research.fruitless + 1;
      lane.misses = [];
      lane.attempt = attemptAt('hypothesize');
      break;
    case 'resumed':
      for (const it of state.lanes) it.misses = [];
      if (research.benchmarkOpen) lane.result = null;
      if (state.status !== 'gave_up') break;
      research.idleInARow = 0;
      for (const setback of state.lanes.flatMap(({ attempt }) => attempt.setbacks)) setback.counted = false;
      break;
    default:
  }
}

function opened({ experiment, hypothesis, prediction }: Omit<Row<'hypothesis_set'>, keyof Row>): Experiment {
  return { id: experiment, hypothesis, prediction, patch: null, judged: null, commit: null, ref: null };
}

function take(research: ResearchState, lane: Lane, id: string): void {
  lane.attempt.number = Number(id);
  research.taken = Math.max(research.taken, Number(id));
}

function add(research: ResearchState, lane: Lane, experiment: Experiment): void {
  const { experiments } = research;
  take(research, lane, experiment.id);
  experiments.splice(experiments.findLastIndex(({ id }) => Number(id) < Number(experiment.id)) + 1, 0, experiment);
}

function foldTurn(inHand: Experiment | undefined, { attempt }: Lane, row: Row<'turn_ended' | 'turn_skipped'>): void {
  if (row.type === 'turn_ended' && row.outcome !== 'done' && row.outcome !== 'stalled') return;
  if (row.step === 'review' && inHand?.judged) attempt.review = row;
  else if (row.step === attempt.step && row.type === 'turn_ended') attempt.turn = row;
}

function setSpec({ research, verdicts }: CampaignState, spec: ResearchSpec): void {
  const before = research.spec;
  if (before && yardstickKeys.some((key) => before[key] !== spec[key])) {
    research.measurements = [];
    delete verdicts.noise;
  }
  if (before && before.holdout !== spec.holdout) {
    research.measurements = research.measurements.filter(({ purpose }) => purpose !== 'holdout');
    delete verdicts.holdout;
  }
  if (before?.holdout !== spec.holdout) research.holdoutUntried = spec.holdout !== undefined;
  research.spec = withDefaults(spec);
}

function foldReceipt(research: ResearchState, lane: Lane, row: Row<'receipt'>): void {
  const { open } = lane;
  const { measurement } = row.facts;
  const inHand = experimentInHand(research, lane);
  if (measurement) {
    const { value } = measurement;
    lane.misses = value === null ? [...lane.misses, row] : lane.misses.filter(isCandidates);
    // Another lane's scores of the incumbent can reopen a comparison that seemed settled.
    delete lane.attempt.receipts.significance;
    const experiment = Number(row.subject) || 0;
    if (measurement.purpose === 'trial') research.holdoutUntried = value === null;
    else if (value !== null)
      research.measurements.push({ ...measurement, value, experiment, tree: measurement.stands_for ?? row.tree });
  } else if (row.subject !== campaignSubject && lane.attempt.turn) lane.attempt.receipts[row.gate] = row;
  if (row.gate !== 'edit-scope' || open?.type !== 'gate_started') return;
  if (inHand) inHand.patch = open.output;
  else research.benchmarkPatch = open.output;
}

function judge(research: ResearchState, lane: Lane, row: Row<'experiment_judged'>): void {
  const inHand = experimentInHand(research, lane);
  const idle = !inHand || lane.attempt.receipts['edit-scope']?.verdict === 'none';
  research.idleInARow = idle ? research.idleInARow + 1 : 0;
  if (inHand) inHand.judged = row;
  else add(research, lane, { ...opened({ ...row, hypothesis: '', prediction: '' }), judged: row });
}

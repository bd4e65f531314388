import jStat from 'jstat';
import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { suiteFor } from '#main/runtime/gates/commands.ts';
import { pathMatcher } from '#main/runtime/gates/path-matcher.ts';
import { runWithFlakeRetry } from '#main/runtime/gates/suite.ts';
import { testFileMatcher } from '#main/runtime/gates/test-files.ts';
import { without } from '#main/runtime/gates/test-report.ts';
import { setupFailed, type Check, type Verdict } from '#main/runtime/gates/verdict.ts';
import { researchDoubts } from '#shared/autoresearch/doubts.ts';
import type { Comparison } from '#shared/autoresearch/rows.ts';
import { kept } from '#shared/autoresearch/state.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { keepStart, listSome, plural } from '#shared/text.ts';
import {
  comparisonWords,
  contestWords,
  doubtWords,
  finalWords,
  formatScore,
  holdoutConfirms,
  holdoutWords,
  isConfirmed,
  outlookWords,
} from '#shared/wording/research.ts';
import { markersLeft } from '../../director/conflicts.ts';
import { takeMeasurement, usualMs } from './measure-gate.ts';
import { outlookOf } from './outlook.ts';
import { closingContest, contestOf, incumbentOf, specOf } from './position.ts';
import { readHypothesis } from './replies.ts';
import { evidenceOf, historyOf, nextInContest, pairsOf, signed, type Order } from './schedule.ts';
import { gainInterval } from './statistics.ts';

function noise(state: LaneState): Verdict {
  const { research, head, settings, baselineMs } = state;
  const spec = specOf(state);
  const cost = { hours: settings.limits.hours, testsMs: baselineMs, measureMs: usualMs(state) ?? 0 };
  const outlook = outlookOf(historyOf(research.measurements, head.tree, spec), spec, cost);
  return { verdict: 'pass', reason: outlookWords(outlook, spec.metric), tree: head.tree, facts: { outlook } };
}

function reviewHypothesis({ research: { experiments }, lane: { attempt, tree } }: LaneState): Verdict {
  const result = readHypothesis(attempt.turn?.text ?? '', experiments);
  return 'problem' in result
    ? { verdict: 'fail', reason: result.problem, tree }
    : { verdict: 'pass', reason: 'It has a prediction, and repeats no earlier hypothesis.', tree };
}

/** An experiment may change only what is editable. A benchmark's draft may change only what is not. */
async function editScope(state: LaneState, runner: CommandRunner): Promise<Verdict> {
  const {
    head,
    lane: { tree, attempt },
  } = state;
  const changes = await runner.git.diff(head.tree, tree);
  const paths = changes.map(({ path }) => path);
  const drafting = attempt.step === 'benchmark';
  const { editable } = specOf(state);
  const isEditable = pathMatcher(editable);
  if (paths.length > 0) runner.note(keepStart(await runner.git.patch(head.tree, tree), limits.patchChars));
  const nested = attempt.turn?.nested ?? [];
  const wrong = [...paths.filter((path) => isEditable(path) === drafting), ...nested];
  if (wrong.length > 0) {
    const where = drafting
      ? 'which experiments could edit or are to improve'
      : `outside the editable paths (${editable.join(', ')})`;
    return { verdict: 'fail', reason: `It changed ${listSome(wrong)}, ${where}.`, tree };
  }
  // Tests that lie among the source are open to an experiment only if `editable` names tests as such.
  const isTest = testFileMatcher(state);
  const mayEditTest = pathMatcher(editable.filter((pattern) => isTest(pattern) || isTest(`${pattern}/file`)));
  const tests = changes.filter(({ path, status }) => status !== 'A' && isTest(path) && !mayEditTest(path));
  if (tests.length > 0)
    return {
      verdict: 'fail',
      reason: `It changed the tests that judge it: ${listSome(tests.map(({ path }) => path))}.`,
      tree,
    };
  if (paths.length === 0 && !drafting) return { verdict: 'none', reason: 'The turn changed nothing.', tree };
  return { verdict: 'pass', reason: `It changed ${listSome(paths) || 'nothing'}.`, tree };
}

/** The tests run an experiment's code, which must leave nothing for a measurement to find. What setup leaves stays. */
async function testWithoutTrace(state: LaneState, runner: CommandRunner, tree: string): Promise<Verdict> {
  const { workspace } = runner;
  const suite = await suiteFor(state, runner, tree);
  const failedSetup = await runner.setUp(tree, suite.commands.setup, suite.timeoutMs);
  if (failedSetup) return setupFailed(tree, failedSetup);
  await workspace.workTree.checkout(tree);
  return workspace.discardWrites(() => runWithFlakeRetry(runner, suite, runner.loadResults(state.reference?.results)));
}

async function runTests(state: LaneState, runner: CommandRunner): Promise<Verdict> {
  const unresolved = await markersLeft(state, runner);
  if (unresolved) return { verdict: 'fail', reason: unresolved, tree: state.lane.tree };
  await runner.stopAgent();
  const before = runner.loadResults(state.reference?.results);
  const verdict = await testWithoutTrace(state, runner, state.lane.tree);
  const lost = without(before?.passed ?? [], verdict.results?.passed ?? []);
  if (verdict.verdict !== 'pass' || lost.length === 0) return verdict;
  return { ...verdict, verdict: 'fail', reason: `Tests that passed before no longer run: ${listSome(lost)}.` };
}

function significance(state: LaneState): Verdict {
  const {
    research,
    lane: { tree },
  } = state;
  const spec = specOf(state);
  const contest = contestOf(state);
  const keep = nextInContest(research.measurements, contest, spec) === 'keep';
  const { pairs = [], screening = 0, level = 0 } = evidenceOf(research.measurements, contest, spec) ?? {};
  const { deviation } = incumbentOf(state);
  const mean = (side: Order['side']): string => formatScore(signed(jStat.mean(pairs.map((pair) => pair[side])), spec));
  const scores =
    pairs.length > 0
      ? `${mean('candidate')} against ${mean('incumbent')}, over ${plural(pairs.length, 'pair')}`
      : `${formatScore(signed(screening, spec))} against ${formatScore(signed(level, spec))}`;
  const gain =
    pairs.length > 0 ? jStat.mean(pairs.map(({ candidate, incumbent }) => candidate - incumbent)) : screening - level;
  const finding = contestWords({ keep, gain, deviation: spec.repeats === 1 ? null : deviation });
  return { verdict: keep ? 'pass' : 'fail', reason: `${spec.metric} ${scores}: ${finding}.`, tree };
}

function compareClosing(state: LaneState, purpose: 'final' | 'holdout'): Verdict {
  const {
    research,
    head: { tree },
  } = state;
  const spec = specOf(state);
  if (kept(research).length === 0) return { verdict: 'none', reason: 'No proven gain: no experiment was kept.', tree };
  const miss = state.lane.misses.findLast(({ facts }) => facts.measurement?.purpose === purpose);
  if (miss)
    return {
      verdict: 'fail',
      reason: `${(purpose === 'final' ? finalWords : holdoutWords)(undefined, researchDoubts(state).length > 0)}. ${miss.reason}`,
      tree,
    };
  const pairs = pairsOf(research.measurements, purpose, closingContest(state), spec);
  const mean = (side: Order['side']): number => signed(jStat.mean(pairs.map((pair) => pair[side])), spec);
  const comparison: Comparison = {
    baseline: mean('incumbent'),
    best: mean('candidate'),
    ...gainInterval(pairs),
    pairs: pairs.length,
  };
  const doubts = researchDoubts(state);
  const isFinal = purpose === 'final';
  const finding = isFinal ? finalWords(comparison, doubts.length > 0) : holdoutWords(comparison, doubts.length > 0);
  const why = isFinal && doubts[0] ? ` ${keepStart(doubtWords(doubts[0]), 400)}` : '';
  const more = why && doubts.length > 1 ? ` The review has ${plural(doubts.length - 1, 'more doubt')}.` : '';
  return {
    verdict: (isFinal ? isConfirmed(comparison) : holdoutConfirms(comparison)) ? 'pass' : 'fail',
    reason: `${finding}: ${comparisonWords(comparison, spec)}${why}${more}`,
    tree,
    facts: { comparison },
  };
}

export const researchChecks: Record<string, Check> = {
  noise,
  'hypothesis-review': reviewHypothesis,
  'edit-scope': editScope,
  tests: runTests,
  measure: takeMeasurement,
  significance,
  async 'clean-checkout'(state, runner) {
    await runner.cleanCheckout(state.head.tree);
    return testWithoutTrace(state, runner, state.head.tree);
  },
  'final-comparison': (state) => compareClosing(state, 'final'),
  async holdout(state, runner) {
    // An agent may work here again, and must not find what the holdout wrote.
    await runner.cleanCheckout(state.head.tree);
    return compareClosing(state, 'holdout');
  },
};

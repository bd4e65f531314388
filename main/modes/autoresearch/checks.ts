import jStat from 'jstat';
import type { Comparison } from '#shared/autoresearch/rows.ts';
import { kept } from '#shared/autoresearch/state.ts';
import { comparisonWords, formatScore, isConfirmed, outlookWords } from '#shared/autoresearch/wording.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { keepStart, listSome, plural } from '#shared/text.ts';
import type { Bench } from '../../gates/bench.ts';
import { commandsFor, suiteFor } from '../../gates/commands.ts';
import { runWithFlakeRetry } from '../../gates/suite.ts';
import { pathMatcher } from '../../gates/path-matcher.ts';
import { without } from '../../gates/test-report.ts';
import { commandLimitMs, type Check, type Verdict } from '../../gates/verdict.ts';
import { git } from '../../git/git.ts';
import { measure } from './measure.ts';
import { outlookOf } from './outlook.ts';
import { readHypothesis } from './replies.ts';
import { evidenceOf, historyOf, nextInContest, pairsOf, signed, type Order } from './schedule.ts';
import { closingContest, contestOf, dueMeasurement, incumbentOf, specOf } from './standing.ts';
import { gainInterval } from './statistics.ts';

function baselineRuns({ receipts }: CampaignState): number[] {
  return receipts.flatMap(({ subject, verdict, gate, duration_ms }) =>
    gate === 'measure' && subject === 'baseline' && verdict === 'pass' ? duration_ms : [],
  );
}

function noise(state: CampaignState): Verdict {
  const { research, head, settings, baselineMs } = state;
  const spec = specOf(state);
  const cost = { hours: settings.limits.hours, testsMs: baselineMs, measureMs: jStat.median(baselineRuns(state)) };
  const outlook = outlookOf(historyOf(research.measurements, head.tree, spec), spec, cost);
  return { verdict: 'pass', reason: outlookWords(outlook, spec.metric), tree: head.tree, facts: { outlook } };
}

function reviewHypothesis({ research: { attempt, experiments }, tree }: CampaignState): Verdict {
  const result = readHypothesis(attempt.turn?.text ?? '', experiments);
  return 'problem' in result
    ? { verdict: 'fail', reason: result.problem, tree }
    : { verdict: 'pass', reason: 'It has a prediction, and repeats no earlier hypothesis.', tree };
}

/** An experiment may change only what is editable. A benchmark's draft may change only what is not. */
async function editScope(state: CampaignState, bench: Bench): Promise<Verdict> {
  const { head, tree, research } = state;
  const paths = (await bench.diff(head.tree, tree)).map(({ path }) => path);
  const drafting = research.attempt.step === 'benchmark';
  const { editable } = specOf(state);
  const isEditable = pathMatcher(editable);
  if (paths.length > 0) {
    const { text } = await git(bench.site.workspace.gitDir, [
      'diff',
      '--no-ext-diff',
      '--no-textconv',
      '--no-color',
      head.tree,
      tree,
    ]);
    bench.log?.write(`${keepStart(text, limits.patchChars)}\n`);
  }
  const nested = research.attempt.turn?.nested ?? [];
  const wrong = [...paths.filter((path) => isEditable(path) === drafting), ...nested];
  if (wrong.length > 0) {
    const where = drafting
      ? 'which experiments could edit or are to improve'
      : `outside the editable paths (${editable.join(', ')})`;
    return { verdict: 'fail', reason: `It changed ${listSome(wrong)}, ${where}.`, tree };
  }
  if (paths.length === 0 && !drafting) return { verdict: 'none', reason: 'The turn changed nothing.', tree };
  return { verdict: 'pass', reason: `It changed ${listSome(paths) || 'nothing'}.`, tree };
}

async function tests(state: CampaignState, bench: Bench): Promise<Verdict> {
  await bench.stopAgent();
  const before = bench.loadResults(state.reference?.results);
  const verdict = await runWithFlakeRetry(bench, await suiteFor(state, bench, state.tree), before);
  const lost = without(before?.passed ?? [], verdict.results?.passed ?? []);
  if (verdict.verdict !== 'pass' || lost.length === 0) return verdict;
  return { ...verdict, verdict: 'fail', reason: `Tests that passed before no longer run: ${listSome(lost)}.` };
}

const purposeWords: Record<Order['purpose'], Record<Order['side'], string>> = {
  noise: { incumbent: 'The incumbent', candidate: '' },
  screening: { incumbent: '', candidate: 'The experiment' },
  pair: { incumbent: 'The incumbent, again', candidate: 'The experiment, again' },
  final: { incumbent: 'The baseline', candidate: 'The best' },
  holdout: { incumbent: 'The baseline, on the holdout', candidate: 'The best, on the holdout' },
};

async function takeMeasurement(state: CampaignState, bench: Bench): Promise<Verdict> {
  const spec = specOf(state);
  const order = dueMeasurement(state);
  if (!order) throw new Error('No measurement is due.');
  const { purpose, side, tree } = order;
  const usual = baselineRuns(state);
  // A holdout may be far larger than the benchmark, so the benchmark's time says nothing of it.
  const knownMs = purpose === 'holdout' || usual.length === 0 ? null : jStat.median(usual);
  const result = await measure(bench, {
    spec,
    command: (purpose === 'holdout' && spec.holdout) || spec.measure,
    tree,
    setup: (await commandsFor(state, bench, tree)).setup,
    timeoutMs: commandLimitMs(state, knownMs),
    trusted: !state.verdicts.noise,
  });
  const value = 'value' in result ? result.value : null;
  return {
    verdict: 'value' in result ? 'pass' : 'fail',
    reason:
      'value' in result
        ? `${purposeWords[purpose][side]}: ${spec.metric} ${formatScore(result.value)}.`
        : `No score: ${result.problem}`,
    tree,
    run: result.run,
    facts: { measurement: { purpose, side, seed: result.seed, value } },
  };
}

function significance(state: CampaignState): Verdict {
  const { research, tree } = state;
  const spec = specOf(state);
  const contest = contestOf(state);
  const keep = nextInContest(research.measurements, contest, spec) === 'keep';
  const { pairs = [], screening = 0 } = evidenceOf(research.measurements, contest, spec) ?? {};
  const { level, deviation } = incumbentOf(state);
  const mean = (side: Order['side']): string => formatScore(signed(jStat.mean(pairs.map((pair) => pair[side])), spec));
  const scores =
    pairs.length > 0
      ? `${mean('candidate')} against ${mean('incumbent')}, over ${plural(pairs.length, 'pair')}`
      : `${formatScore(signed(screening, spec))} against ${formatScore(level)}`;
  const finding =
    spec.repeats === 1
      ? keep
        ? 'better in a single run, and so unconfirmed'
        : 'no better in a single run'
      : `${keep ? 'a gain that stands' : 'no gain that stands'} clear of the noise (± ${formatScore(deviation, 2)})`;
  return { verdict: keep ? 'pass' : 'fail', reason: `${spec.metric} ${scores}: ${finding}.`, tree };
}

function compareClosing(state: CampaignState, purpose: 'final' | 'holdout'): Verdict {
  const {
    research,
    head: { tree },
  } = state;
  const spec = specOf(state);
  if (kept(research).length === 0) return { verdict: 'none', reason: 'No proven gain: no experiment was kept.', tree };
  const miss = research.misses.findLast(({ facts }) => facts.measurement?.purpose === purpose);
  const what = purpose === 'final' ? 'last comparison' : 'holdout';
  if (miss)
    return { verdict: 'fail', reason: `No proven gain: the ${what} could not be measured. ${miss.reason}`, tree };
  const pairs = pairsOf(research.measurements, purpose, closingContest(state), spec);
  const mean = (side: Order['side']): number => signed(jStat.mean(pairs.map((pair) => pair[side])), spec);
  const comparison: Comparison = {
    baseline: mean('incumbent'),
    best: mean('candidate'),
    ...gainInterval(pairs),
    pairs: pairs.length,
  };
  const confirmed = isConfirmed(comparison);
  const finding = {
    final: confirmed ? 'A proven gain' : 'No proven gain',
    holdout: `The holdout ${confirmed ? 'confirmed' : 'did not confirm'} it`,
  }[purpose];
  return {
    verdict: confirmed ? 'pass' : 'fail',
    reason: `${finding}: ${comparisonWords(comparison, spec)}`,
    tree,
    facts: { comparison },
  };
}

export const researchChecks: Record<string, Check> = {
  noise,
  'hypothesis-review': reviewHypothesis,
  'edit-scope': editScope,
  tests,
  measure: takeMeasurement,
  significance,
  'final-comparison': (state) => compareClosing(state, 'final'),
  holdout: (state) => compareClosing(state, 'holdout'),
};

import jStat from 'jstat';
import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { commandsFor } from '#main/runtime/gates/commands.ts';
import { pathMatcher } from '#main/runtime/gates/path-matcher.ts';
import { commandLimitMs, type Verdict } from '#main/runtime/gates/verdict.ts';
import { isOwnRow } from '#shared/ledger/lane.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { formatScore } from '#shared/wording/research.ts';
import { measure } from './measure.ts';
import { dueMeasurement, specOf } from './position.ts';
import type { Order } from './schedule.ts';

const purposeWords: Record<Order['purpose'], Record<Order['side'], string>> = {
  noise: { incumbent: 'The incumbent', candidate: '' },
  screening: { incumbent: '', candidate: 'The experiment' },
  pair: { incumbent: 'The incumbent, again', candidate: 'The experiment, again' },
  final: { incumbent: 'The baseline', candidate: 'The best' },
  holdout: { incumbent: 'The baseline, on the holdout', candidate: 'The best, on the holdout' },
  trial: { incumbent: 'A trial of the holdout', candidate: '' },
};

/** How long a measurement of the baseline takes, once there has been one. */
export function usualMs({ receipts }: LaneState): number | null {
  const runs = receipts.filter(
    ({ subject, verdict, gate }) => gate === 'measure' && subject === 'baseline' && verdict === 'pass',
  );
  return runs.length > 0 ? jStat.median(runs.map(({ duration_ms }) => duration_ms)) : null;
}

/** Takes the one measurement that is due. */
export async function takeMeasurement(state: LaneState, runner: CommandRunner): Promise<Verdict> {
  const spec = specOf(state);
  const order = dueMeasurement(state);
  // While a cluster lost this gate's job, another lane may have taken the score that was lacking.
  if (!order) return { verdict: 'none', reason: 'The measurement is no longer needed.', tree: state.lane.tree };
  const { purpose, side } = order;
  const onHoldout = purpose === 'holdout' || purpose === 'trial';
  const tree =
    side === 'incumbent' && (purpose === 'holdout' || purpose === 'final')
      ? await branchWithoutKeeps(state, runner)
      : order.tree;
  // A gain must be in the commit, and not in a file that git ignores.
  if (purpose === 'pair' && !hasPairedSinceTurn(state)) await runner.cleanCheckout(tree);
  const result = await measure(runner, {
    spec,
    command: (onHoldout && spec.holdout) || spec.measure,
    tree,
    setup: (await commandsFor(state, runner, tree)).setup,
    // A holdout may be far larger than the benchmark, so the benchmark's time says nothing of it.
    timeoutMs: commandLimitMs(state, onHoldout ? null : usualMs(state)),
    unit: state.research.measurements.find((it) => (it.purpose === 'holdout') === onHoldout)?.unit,
    trusted: !state.verdicts.noise,
  });
  const { run, seed } = result;
  const measurement = {
    purpose,
    side,
    seed,
    ...(tree !== order.tree && { stands_for: order.tree }),
    ...(run.slurm && { slurm: { job: run.slurm.job, node: run.slurm.node } }),
  };
  if ('problem' in result)
    return {
      verdict: 'fail',
      reason: `No score: ${result.problem}`,
      tree,
      run,
      facts: { measurement: { ...measurement, value: null } },
    };
  const { value, unit, tookMs } = result;
  const reason = `${purposeWords[purpose][side]}: ${spec.metric} ${formatScore(value)}${run.slurm ? `, on ${run.slurm.node}` : ''}.`;
  return {
    verdict: 'pass',
    reason,
    tree,
    run,
    facts: { measurement: { ...measurement, value, unit, took_ms: tookMs } },
  };
}

function hasPairedSinceTurn({ receipts, lane }: LaneState): boolean {
  const paired = receipts.findLast((it) => it.facts.measurement?.purpose === 'pair' && isOwnRow(lane, it));
  return (paired?.seq ?? 0) > (lane.lastTurn?.seq ?? 0);
}

/**
 * The branch with its editable files as the base has them. That is the baseline itself, until a review has the benchmark
 * changed or the base merged in, neither of which may count as the research's gain.
 */
async function branchWithoutKeeps(state: LaneState, runner: CommandRunner): Promise<string> {
  const { head, baseCommit } = state;
  const isEditable = pathMatcher(specOf(state).editable);
  const undone = (await runner.git.diff(head.tree, baseCommit)).filter(({ path }) => isEditable(path));
  return runner.git.editTree(
    head.tree,
    undone.map(({ after, rawPath }) => ({ ...after, rawPath })),
  );
}

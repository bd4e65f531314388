import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { suiteFor } from '#main/runtime/gates/commands.ts';
import type { Verdict } from '#main/runtime/gates/verdict.ts';
import { hasLanes } from '#shared/ledger/lane.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { changedBehaviour } from '#shared/proof/evidence.ts';
import { markersLeft } from '../director/conflicts.ts';
import { compareTrees, notCompared, type Compared } from '../proof/compare.ts';
import { doubtsInDiff } from '../proof/diff-doubts.ts';
import { splitChange } from '../proof/sides.ts';
import type { PassingRun } from '../proof/submission.ts';
import { runForTask } from './quick.ts';
import { receiptOfTask, submissionOf } from './submission.ts';

/**
 * Passes when the tests and checks do. It then compares the trees before and after, and fails if the tests have ceased
 * to need the code, or if old behaviour has changed, unless the agent has said why.
 */
export async function green(state: LaneState, runner: CommandRunner): Promise<Verdict> {
  const { cursor, tree } = state.lane;
  const verdict = await runForTask(state, runner, await suiteFor(state, runner, tree));
  if (verdict.verdict !== 'pass') return verdict;
  const unresolved = await markersLeft(state, runner);
  if (unresolved) return { ...verdict, verdict: 'fail', reason: unresolved };
  if (!verdict.run) return { ...verdict, verdict: 'none', reason: 'There is no command to judge this by.' };

  const { trees, failure } = await compare(state, runner, {
    results: verdict.results ?? null,
    quick: verdict.facts?.quick === 'decided',
  });
  const yardstick = trees.doubts.filter(({ kind }) => /^(test_|changed_)/.test(kind)).map(({ text }) => text);
  const facts = { ...verdict.facts, trees, yardstick };
  const { no_red, changed_tests } = cursor?.declared ?? {};
  const lostNeed = cursor?.red && !trees.needed && !no_red && !changed_tests;
  const changed = changed_tests ? [] : changedBehaviour(trees).map(({ text }) => text);
  const reason =
    failure ??
    (changed.length > 0
      ? `The commands pass, but the old behaviour has changed. ${changed.join(' ')} Undo that, or reply with "changed_tests" and say why it had to change.`
      : null) ??
    (lostNeed
      ? 'The commands pass, but no test of this task fails on the source as it was, so none of them tests its code. Make one do so, or reply with "no_red" and say why none can.'
      : null);
  return reason ? { ...verdict, verdict: 'fail', reason, facts } : { ...verdict, facts };
}

async function compare(state: LaneState, runner: CommandRunner, passing: PassingRun): Promise<Compared> {
  const { incoming, cursor } = state.lane;
  const submission = await submissionOf(state, runner);
  if (incoming) {
    const merged = { ...submission, before: incoming.tree };
    const doubts = await doubtsInDiff(runner.git, merged, await splitChange(runner.git, merged));
    const own = doubts.filter(({ path = '' }) => !incoming.conflicts.includes(path));
    return {
      trees: notCompared('It resolves a merge, which adds no behaviour of its own.', passing, own),
      failure: null,
    };
  }
  if (!submission.commands.test)
    return { trees: notCompared('There are checks, but no tests.', passing), failure: null };
  const last = cursor?.red ? receiptOfTask(state, 'red') : undefined;
  // A task that has changed workspace has left behind the tree that its red gate saw.
  const mayHaveMoved = hasLanes(state) || state.lane.rebased;
  const red = last && (!mayHaveMoved || (await runner.git.has(last.tree))) ? last : undefined;
  return compareTrees(runner, submission, passing, red && { ...red, results: runner.loadResults(red.tests?.results) });
}

import type { MovedYardstick, ReviewedTask } from '../api/review.ts';
import { kept } from '../autoresearch/state.ts';
import { BelayError } from '../errors.ts';
import { landedMerge } from '../ledger/merges.ts';
import type { BranchCommit, Row } from '../ledger/rows.ts';
import { mergeSubject, type CampaignState } from '../ledger/state.ts';
import { summarizeTask } from '../ledger/summary.ts';
import { keepStart } from '../text.ts';

/** The commands that a project's pack adds as gates on the work. Those of the first phase judge only its start. */
export function projectGates({ start: { pack } }: CampaignState): { name: string; command: string }[] {
  return pack.phases
    .slice(1)
    .flatMap(({ gates }) => gates.flatMap(({ name, command }) => (command ? { name, command } : [])));
}

/** Whether this exact tree has passed the whole suite on a clean checkout, and the project's own gates. */
export function hasPassed(state: CampaignState, tree: string): boolean {
  const passed = (gate: string): boolean =>
    state.receipts.findLast((it) => it.tree === tree && [gate, 'merge-result'].includes(it.gate))?.verdict === 'pass';
  return passed('clean-checkout') && projectGates(state).every(({ name }) => passed(name));
}

/** The receipt that says why this merged tree did not pass, unless it has passed since. */
export function mergeFailure(state: CampaignState, tree: string): Row<'receipt'> | undefined {
  const last = state.receipts.findLast((it) => it.tree === tree && it.subject === mergeSubject);
  return last?.verdict === 'pass' || hasPassed(state, tree) ? undefined : last;
}

/** The failure that the last merge was made in spite of, until more work is done. */
export function overriddenFailure(state: CampaignState): Row<'receipt'> | undefined {
  const landed = landedMerge(state);
  if (state.status !== 'merged' || !landed?.override) return undefined;
  const last = state.receipts.findLast(({ seq }) => seq < landed.seq);
  return last?.subject === mergeSubject && last.verdict !== 'pass' ? last : undefined;
}

/** The receipt of the last merged result, if that did not pass and no work has been judged since. */
export function lastFailedMerge({ receipts }: CampaignState): Row<'receipt'> | undefined {
  const last = receipts.at(-1);
  return last?.subject === mergeSubject && last.verdict !== 'pass' ? last : undefined;
}

export function gateReceipts(state: CampaignState): Row<'receipt'>[] {
  return Object.values(state.verdicts).concat(lastFailedMerge(state) ?? []);
}

export function reviewedTasks({ work: { tasks } }: CampaignState): ReviewedTask[] {
  // A task that was reopened still holds what its last try left.
  return tasks.map((task) => ({ ...summarizeTask(task), evidence: task.proof && task.evidence }));
}

/** Each time the tests, or the way they run, were changed in committed work, with the agent's reason. */
export function movedYardsticks({ receipts, work: { replies, tasks } }: CampaignState): MovedYardstick[] {
  return tasks.flatMap(({ id, commit }) => {
    const slice = tasks.filter((task) => commit !== null && task.commit === commit).map((task) => task.id);
    const reason = replies.findLast(({ task, reply }) => slice.includes(task) && reply.changed_tests)?.reply
      .changed_tests;
    const green = receipts.findLast(
      ({ subject, gate, verdict }) => subject === id && gate === 'green' && verdict === 'pass',
    );
    return reason && green ? { task: id, reason, moved: green.facts.yardstick ?? [] } : [];
  });
}

/** Where a task has evidence, its doubts say what moved, and only the agent's reason is left to show. */
export function yardsticksToShow(yardsticks: MovedYardstick[], tasks: ReviewedTask[]): MovedYardstick[] {
  const hasEvidence = (task: string): boolean => tasks.some(({ id, evidence }) => id === task && evidence);
  return yardsticks.map((it) => (hasEvidence(it.task) ? { ...it, moved: [] } : it));
}

export interface Work {
  kind: 'task' | 'experiment';
  id: string;
  title: string;
  commit: string;
  proof: string;
}

/** The tasks and the kept experiments that have a commit, in the branch's order. */
export function committedWork({ commits, work: { tasks }, research }: CampaignState): Work[] {
  const work = [
    ...tasks.map(({ id, title, commit, proof }) => ({ kind: 'task' as const, id, title, commit, proof: proof ?? '' })),
    ...kept(research).map(({ id, hypothesis, commit, judged }) => ({
      kind: 'experiment' as const,
      id,
      title: keepStart(hypothesis.replace(/\s+/g, ' '), 200),
      commit,
      proof: judged?.confirmed ? 'confirmed' : 'unconfirmed',
    })),
  ];
  return commits.flatMap(({ commit }) => work.flatMap((it) => (it.commit === commit ? { ...it, commit } : [])));
}

/** The branch's commits as far as `tip`, oldest first. */
export function commitsUpTo({ commits }: CampaignState, tip: string): BranchCommit[] {
  return commits.slice(0, commits.findIndex(({ commit }) => commit === tip) + 1);
}

/** The last commit that a merge through this task takes: its own, or the last that a person made straight after it. */
export function tipThrough(state: CampaignState, through: string | undefined): string {
  const { head, start, commits } = state;
  if (through === undefined) return head.commit;
  const committed = committedWork(state);
  const own = committed.find(({ id }) => id === through)?.commit;
  if (!own) {
    throw new BelayError(
      'usage',
      `Task ${through} of ${start.id} has no commit. --through takes one of: ${committed.map(({ id }) => id).join(', ') || 'none'}.`,
    );
  }
  let tip = own;
  for (const { commit, byHand } of commits.slice(commitsUpTo(state, own).length)) {
    if (!byHand || committed.some((it) => it.commit === commit)) break;
    tip = commit;
  }
  return tip;
}

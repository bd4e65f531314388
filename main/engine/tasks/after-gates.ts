import type { Row } from '#shared/ledger/rows.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import type { TriedMutant } from '#shared/proof/evidence.ts';
import { doubtsOf } from '#shared/proof/opinion.ts';
import type { Cursor } from '#shared/tasks/rows.ts';
import { readOpinion } from '../proof/opinion.ts';
import { weigh, type Judged } from '../proof/verdict.ts';
import { mutantsOfTask, receiptOfTask } from './submission.ts';

// Once a task has passed its gates, what is left can only improve it: better tests, and a second opinion.

/** Null where no command judged the task, or release 0.1.0 did. */
export function judgeTask(state: LaneState, cursor: Cursor): Judged | null {
  const green = receiptOfTask(state, 'green');
  if (!green?.facts.trees || green.tree !== cursor.passed) return null;
  const mutation = mutantsOfTask(state, cursor)?.facts.mutation ?? null;
  const opinion = cursor.reviewed?.tree === green.tree ? cursor.reviewed.opinion : null;
  return weigh(green.facts.trees, mutation, opinion, state.settings.proof);
}

export function survivors(judged: Judged | null): TriedMutant[] {
  return judged?.evidence.mutation.mutants.filter(({ fate }) => fate === 'survived') ?? [];
}

/** The next step of a task whose work is the tree that has passed. */
export function improveOrCommit(state: LaneState, cursor: Cursor): Cursor {
  const judged = judgeTask(state, cursor);
  if (!judged) return { ...cursor, step: 'green', next: 'gate' };
  const { asked = [] } = cursor;
  const ask = (step: Cursor['step'], about: (typeof asked)[number]): Cursor => ({
    ...cursor,
    step,
    next: 'turn',
    joining: undefined,
    asked: [...asked, about],
    feedback: null,
  });
  if (survivors(judged).length > 0 && !asked.includes('mutants')) return ask('strengthen', 'mutants');
  if (state.settings.proof.second_opinion && !state.lane.incoming && cursor.reviewed?.tree !== cursor.passed)
    return { ...cursor, step: 'review', next: 'turn', joining: undefined };
  if (doubtsOf(judged.evidence.opinion).length > 0 && !asked.includes('opinion')) return ask('green', 'opinion');
  return { ...cursor, step: 'green', next: 'commit', proof: judged.proof };
}

/** After a turn that was not needed for the task to pass. Whatever it changed has to pass the gates again. */
export function afterOptionalTurn(state: LaneState, before: Cursor, turn: Row<'turn_ended' | 'turn_skipped'>): Cursor {
  const { tree } = state.lane;
  const opinion = turn.type === 'turn_ended' && turn.step === 'review' ? readOpinion(turn.text) : null;
  const cursor = before.step === 'review' ? { ...before, reviewed: { tree: before.tree, opinion } } : before;
  return tree === cursor.passed
    ? improveOrCommit(state, cursor)
    : { ...cursor, step: 'green', next: 'gate', free: true, mutantsFrom: undefined };
}

export const isOptional = ({ passed, tree }: Cursor): boolean => passed === tree;

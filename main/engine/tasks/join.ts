import type { Entry, Row } from '#shared/ledger/rows.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { progressed } from '#shared/policy/failcount.ts';
import type { Cursor } from '#shared/tasks/rows.ts';
import { conflictWords } from '../director/conflicts.ts';
import { isBranchTaken } from '../director/lane-rules.ts';
import { record, wait, type Action } from '../director/mode.ts';
import { mutantsOfTask } from './submission.ts';

/** What a task that has passed must do before its commit where there are several lanes, or null if nothing. */
export function joinBranch(state: LaneState, cursor: Cursor): Action | null {
  if (cursor.joining) return state.lane.base ? { kind: 'rebase' } : null;
  return isBranchTaken(state) ? wait : record({ type: 'stepped', cursor: { ...cursor, joining: true } });
}

/** Work that had passed is judged again on the tip, and any other goes on there. Neither that nor a conflict costs failcount. */
export function afterRebase(state: LaneState, before: Cursor, { tree, conflicts, overlaps }: Row<'rebased'>): Entry {
  const { task, joining, reviewed } = before;
  const step = before.step === 'red' ? 'red' : 'green';
  const cursor: Cursor = { ...before, step, tree, passed: undefined, proof: null, mutantsFrom: undefined };
  const failcount = progressed(state.lane.failcount, state.lane.workedMs);
  if (conflicts.length > 0) {
    const feedback = { reason: conflictWords(conflicts), output: '' };
    const sentBack: Cursor = { ...cursor, next: 'turn', joining: undefined, feedback };
    const facts = { failing: null, after_gate: false, counted: false };
    return { type: 'step_failed', task, step, ...feedback, ...facts, cursor: sentBack, failcount };
  }
  if (!joining) return { type: 'stepped', cursor: { ...cursor, next: 'turn', unjudged: true }, failcount };
  return {
    type: 'stepped',
    cursor: {
      ...cursor,
      next: 'gate',
      free: true,
      // The change is the same, so the second opinion holds. So do the mutants, while no line of their files has moved.
      reviewed: reviewed?.tree === before.tree ? { ...reviewed, tree } : reviewed,
      mutantsFrom: overlaps ? undefined : mutantsOfTask(state, before)?.seq,
    },
  };
}

import { testFileMatcher } from '#main/runtime/gates/test-files.ts';
import type { ActionResult } from '#shared/ledger/lane.ts';
import type { Entry, Row } from '#shared/ledger/rows.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { greenFailed, greenPassed, progressed, redFailed, taskFinished } from '#shared/policy/failcount.ts';
import { changedBehaviour } from '#shared/proof/evidence.ts';
import type { Cursor, Proof, Reply } from '#shared/tasks/rows.ts';
import { listSome } from '#shared/text.ts';
import { afterOptionalTurn, improveOrCommit, isOptional, judgeTask } from './after-gates.ts';
import { withAgentWords, withoutCommitBlock } from './agent-words.ts';
import { afterRebase } from './join.ts';
import { parseReply } from './reply.ts';
import { claimSlice } from './slice.ts';
import { afterParking, halt } from './stuck.ts';
import { receiptOfTask } from './submission.ts';

/** What an action's result means for the task in hand. The last entry always moves or clears the cursor. */
export function conclude(state: LaneState, cursor: Cursor, result: ActionResult): Entry[] {
  switch (result.type) {
    case 'turn_ended':
      return afterTurn(
        state,
        cursor.step === 'red' || cursor.step === 'green' ? { ...cursor, turns: result.attempt } : cursor,
        result,
      );
    case 'receipt':
      return [afterGates(state, cursor, result)];
    case 'rebased':
      return [afterRebase(state, cursor, result)];
    case 'turn_skipped':
      return [stepped(result.signal ? halt(cursor, result) : afterOptionalTurn(state, cursor, result))];
    case 'committed':
      return [finished(state, cursor, cursor.proof ?? 'claimed', result.commit)];
    case 'parked':
      return [cursor.leaving ? afterParking(state, cursor, cursor.leaving) : finished(state, cursor, 'blocked', null)];
  }
}

const stepped = (cursor: Cursor): Entry<'stepped'> => ({ type: 'stepped', cursor });

/** A step that counts as progress, so that an optional turn cannot use up the time of the next. */
const onwards = ({ lane }: LaneState, cursor: Cursor): Entry => ({
  ...stepped(cursor),
  failcount: progressed(lane.failcount, lane.workedMs),
});

function finished(state: LaneState, cursor: Cursor, proof: Proof, commit: string | null): Entry {
  const { slice, task, declared, idle, closing, warnings } = cursor;
  const unjudged = proof === 'claimed' && commit ? 'There was no command to judge it by.' : undefined;
  const notes = declared.blocked
    ? [declared.blocked]
    : [declared.no_change, declared.no_red, declared.changed_tests, unjudged];
  return {
    type: 'tasks_finished',
    tasks: slice.slice(0, slice.indexOf(task) + 1),
    proof,
    commit,
    note: notes.filter(Boolean).join(' ') || null,
    closing,
    warnings,
    ...(commit && { idle, evidence: judgeTask(state, cursor)?.evidence }),
    failcount: taskFinished(state.lane.failcount, state.lane.workedMs),
  };
}

function failed(state: LaneState, cursor: Cursor, found: string, receipt?: Row<'receipt'>): Entry {
  const reason = cursor.joining
    ? `Your work passed, but fails with the tasks that have joined the branch since, which are now in your files. ${found}`
    : found;
  const {
    lane: { failcount: before, workedMs, lastTurn },
  } = state;
  // A turn that the clock cut short is judged once, but it is the clock that gives up.
  const stalled = lastTurn?.outcome === 'stalled';
  const passing = receipt ? (receipt.tests?.passed ?? 0) : null;
  const asks =
    changedBehaviour(receipt?.facts.trees).length > 0 &&
    !cursor.declared.changed_tests &&
    !cursor.asked?.includes('behaviour');
  const free = asks || cursor.free;
  const after = free ? before : cursor.step === 'red' ? redFailed(before) : greenFailed(before, passing, workedMs);
  const counted = after.red + after.green > before.red + before.green;
  const output = receipt?.tail ?? cursor.feedback?.output ?? '';
  return {
    type: 'step_failed',
    task: cursor.task,
    step: cursor.step,
    reason,
    output,
    failing: receipt?.facts.failures ?? null,
    after_gate: receipt !== undefined,
    counted: counted && !stalled,
    cursor: {
      ...cursor,
      next: 'turn',
      tree: state.lane.tree,
      feedback: { reason, output },
      passed: undefined,
      free: undefined,
      joining: undefined,
      mutantsFrom: undefined,
      ...(asks && { asked: [...(cursor.asked ?? []), 'behaviour' as const] }),
    },
    failcount: stalled && counted ? before : after,
  };
}

function afterTurn(state: LaneState, cursor: Cursor, turn: Row<'turn_ended'>): Entry[] {
  if (cursor.step === 'review') return [onwards(state, afterOptionalTurn(state, cursor, turn))];
  const parsed = turn.outcome === 'stalled' ? { reply: {} } : parseReply(withoutCommitBlock(turn.text));
  if ('problem' in parsed && !isOptional(cursor) && !turn.withheld)
    return [failed(state, withAgentWords(cursor, turn), `The reply is malformed: ${parsed.problem}.`)];
  const reply: Reply = 'reply' in parsed ? parsed.reply : {};
  // A runner may have died between the two rows.
  const recorded = state.work.replies.some(({ seq, task }) => seq > turn.seq && task === cursor.task);
  const said: Entry[] =
    Object.keys(reply).length > 0 && !recorded
      ? [{ type: 'replied', task: cursor.task, step: cursor.step, reply }]
      : [];
  return [...said, afterReply(state, cursor, turn, reply)];
}

function afterReply(state: LaneState, { unjudged, ...before }: Cursor, turn: Row<'turn_ended'>, reply: Reply): Entry {
  const keep = ({ changed_tests, no_red }: Reply): Reply => ({
    ...(changed_tests && { changed_tests }),
    ...(no_red && { no_red }),
  });
  const spoken = withAgentWords({ ...before, declared: { ...before.declared, ...keep(reply) } }, turn);
  if (isOptional(before)) {
    if (turn.withheld) return failed(state, { ...spoken, step: 'green', unjudged: true, free: true }, turn.withheld);
    // Work that has passed is not parked, but the question still has to reach a person.
    const warnings = reply.blocked ? [...(spoken.warnings ?? []), reply.blocked] : spoken.warnings;
    return onwards(state, afterOptionalTurn(state, { ...spoken, warnings }, turn));
  }
  const cursor =
    turn.changed.length > 0 || state.lane.tree !== before.tree
      ? { ...spoken, idle: spoken.idle?.filter((id) => id !== before.task) }
      : spoken;
  if (reply.blocked) return stepped({ ...cursor, declared: reply, next: 'park' });
  if (turn.withheld) return failed(state, { ...cursor, unjudged: true }, turn.withheld);
  if (turn.nested.length > 0) {
    return failed(
      state,
      before,
      `Nested git repositories cannot be committed. Remove these, or their .git folders: ${listSome(turn.nested)}.`,
    );
  }
  // A merge from the base needs its commit even if it leaves every file as it was.
  if (
    !state.lane.incoming &&
    state.lane.tree === state.head.tree &&
    (reply.no_change || reply.no_red) &&
    cursor.slice.length === 1
  ) {
    return finished(state, { ...cursor, declared: reply }, 'claimed', null);
  }
  const silent = Object.keys(reply).length === 0 && turn.outcome === 'done';
  if (state.lane.tree === cursor.tree && silent && !unjudged)
    return failed(state, cursor, 'The turn changed nothing and gave no reply.');
  if (cursor.step === 'green' && cursor.task !== cursor.slice.at(-1)) {
    // No gate can tell whether this task was finished, so a resume has to take it up again.
    if (turn.outcome === 'stalled') return failed(state, cursor, 'The turn ran out of time.');
    // A later task of the slice that only adds tests is still part of the red step.
    const moreTests = turn.changed.length > 0 && turn.changed.every(testFileMatcher(state));
    return stepped(moreTests ? { ...cursor, next: 'gate', step: 'red' } : nextInSlice(state, cursor));
  }
  return cursor.step === 'green' ? stepped({ ...cursor, next: 'gate' }) : afterRedTurn(state, cursor, reply);
}

function afterRedTurn(state: LaneState, cursor: Cursor, reply: Reply): Entry {
  // Work that comes with `no_change` has no red either, but it is a change, and gets judged like one.
  const no_red = reply.no_red ?? reply.no_change;
  if (no_red) return stepped(straightToGreen({ ...cursor, declared: { ...cursor.declared, no_red } }));
  if (!reply.through || reply.through === cursor.task) return stepped({ ...cursor, next: 'gate' });
  const claim = claimSlice(state, cursor, reply.through);
  if ('slice' in claim) return stepped({ ...cursor, slice: claim.slice, next: 'gate' });
  if ('alone' in claim) return stepped({ ...cursor, next: 'park', leaving: 'alone' });
  const choices = claim.choices.join(', ') || 'none';
  return failed(state, cursor, `The reply is malformed: "through" must name one of the next open tasks (${choices}).`);
}

/** With no red tests to wait for, the slice ends at the task in hand. */
function straightToGreen(cursor: Cursor): Cursor {
  const slice = cursor.slice.slice(0, cursor.slice.indexOf(cursor.task) + 1);
  return { ...cursor, slice, step: 'green', turns: 0, next: 'gate' };
}

function nextInSlice(state: LaneState, cursor: Cursor): Cursor {
  const task = cursor.slice[cursor.slice.indexOf(cursor.task) + 1] ?? cursor.task;
  const idle = task === cursor.task ? cursor.idle : [...(cursor.idle ?? []), task];
  return { ...cursor, task, idle, step: 'green', turns: 0, next: 'turn', tree: state.lane.tree };
}

/** No command could judge the turn. One that the clock cut short has not even claimed to be done. */
function restsOnAgentsWord({ lane: { lastTurn } }: LaneState, { verdict, command }: Row<'receipt'>): boolean {
  return verdict === 'none' && command === null && lastTurn?.outcome !== 'stalled';
}

export function failsStep(state: LaneState, receipt: Row<'receipt'>): boolean {
  return receipt.verdict !== 'pass' && receipt.gate !== 'mutants' && !restsOnAgentsWord(state, receipt);
}

/** `last` failed the step, or was its last gate. What the step achieved is in the receipt of the gate of its own name. */
function afterGates(state: LaneState, cursor: Cursor, last: Row<'receipt'>): Entry {
  if (failsStep(state, last)) return failed(state, cursor, last.reason, last);
  const receipt = receiptOfTask(state, cursor.step) ?? last;
  return cursor.step === 'red' ? afterRed(state, cursor, receipt) : afterGreen(state, cursor, receipt);
}

function afterRed(state: LaneState, cursor: Cursor, receipt: Row<'receipt'>): Entry {
  // With no test command there is no red to be had, and the turn was asked to do the whole task.
  if (restsOnAgentsWord(state, receipt)) return stepped(straightToGreen(cursor));

  const red = { tree: state.lane.tree, results: receipt.tests?.results ?? null };
  const green = nextInSlice(state, { ...cursor, red, feedback: { reason: receipt.reason, output: receipt.tail } });
  const skipTurn = receipt.facts.implemented && green.task === cursor.task;
  return {
    // What looks like the code may be a stub, so the gate that follows at once is free.
    ...stepped(skipTurn ? { ...green, next: 'gate', free: true } : green),
    failcount: progressed(state.lane.failcount, state.lane.workedMs),
  };
}

function afterGreen(state: LaneState, cursor: Cursor, receipt: Row<'receipt'>): Entry {
  const unjudged = restsOnAgentsWord(state, receipt);

  if (!state.lane.incoming && receipt.tree === state.head.tree) return finished(state, cursor, 'claimed', null);
  if (unjudged) return stepped({ ...cursor, next: 'commit', tree: receipt.tree, proof: 'claimed' });
  const passed = { ...cursor, tree: receipt.tree, passed: receipt.tree, free: undefined };
  return { ...stepped(improveOrCommit(state, passed)), failcount: greenPassed(state.lane.workedMs) };
}

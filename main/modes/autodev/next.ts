import type { Cursor } from '#shared/autodev/rows.ts';
import type { TaskState } from '#shared/autodev/state.ts';
import type { Row } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { fenced, keepStart, lastLines } from '#shared/text.ts';
import { tickTasks, type Track } from '#shared/track.ts';
import { proofWords } from '#shared/wording.ts';
import { giveUp, record, type Action, type CommitAction } from '../../director/mode.ts';
import { passPhase, refuseOrGiveUp } from '../../director/phases.ts';
import { addedTasks } from './added-tasks.ts';
import { taskTurn } from './brief.ts';
import { draftPlan } from './draft.ts';
import { conclude } from './transitions.ts';

export function next(state: CampaignState): Action {
  return decompose(state) ?? implement(state) ?? integrate(state);
}

function decompose(state: CampaignState): Action | null {
  const { track, goal } = state.autodev;
  const onFailure = (receipt: Row<'receipt'>): Action => refuseOrGiveUp(state, receipt);
  // A plan that the user wrote needs no approval, and one that is not drafted yet cannot have it.
  const except = goal && track ? [] : ['plan-approval'];
  return passPhase(state, 'decompose', { except, anyTree: true, onFailure }) ?? (track ? null : draftPlan(state));
}

/** The next step on the open tasks, or null when there are none. */
export function workOnTasks(state: CampaignState): Action | null {
  const { cursor, tasks, blockedInARow } = state.autodev;
  if (cursor) return state.outcome ? record(...conclude(state, cursor, state.outcome)) : advance(state, cursor);
  if (blockedInARow >= limits.blockedInARow)
    return giveUp('blocked', `${blockedInARow} tasks in a row were parked with a question.`);
  const task = tasks.find(({ proof }) => proof === null);
  return task ? record({ type: 'stepped', cursor: freshCursor(task.id, state) }) : null;
}

function implement(state: CampaignState): Action | null {
  const step = workOnTasks(state);
  if (step) return step;
  if (state.commits.length === 0) return giveUp('no_change', 'No task changed anything, so there is nothing to merge.');
  return passPhase(state, 'implement', {
    except: ['red', 'green'],
    onFailure: (receipt) => afterFailedIntegration(state, receipt),
  });
}

function freshCursor(task: string, { head, incoming }: CampaignState): Cursor {
  // Resolving a conflict adds no behaviour, so it has no red step.
  const step = incoming ? 'green' : 'red';
  const { tree } = incoming ?? head;
  return {
    slice: [task],
    task,
    step,
    turns: 0,
    next: 'turn',
    tree,
    red: null,
    declared: {},
    feedback: null,
    proof: null,
  };
}

function advance(state: CampaignState, cursor: Cursor): Action {
  switch (cursor.next) {
    case 'turn':
      return taskTurn(state, cursor);
    case 'gate':
      return { kind: 'gate', gate: cursor.step, subject: cursor.task };
    case 'commit':
      return commitSlice(state, cursor);
    case 'park':
      return { kind: 'park' };
  }
}

function commitSlice({ autodev: { tasks, track }, start }: CampaignState, cursor: Cursor): CommitAction {
  const proof = cursor.proof ?? 'claimed';
  const slice = tasks.filter(({ id }) => cursor.slice.includes(id));
  const after = tasks.map((task) => (slice.includes(task) ? { ...task, proof } : task));
  const { no_red, changed_tests } = cursor.declared;
  const paragraphs = [
    keepStart(slice.at(-1)?.title ?? '', 200) || `Task ${cursor.task}`,
    slice.length > 1 && slice.map(({ id, title }) => `- ${id}: ${title}`).join('\n'),
    no_red && `The agent's reason for having no failing test first: ${no_red}`,
    changed_tests && `The agent's reason for changing the tests: ${changed_tests}`,
    `Track: ${start.name}\nTask: ${cursor.slice.join(', ')}\nProof: ${proof} (${proofWords[proof].toLowerCase()})`,
  ];
  const ticks = track?.inRepository && proof !== 'claimed' && slice.some(({ tick }) => tick);
  return {
    kind: 'commit',
    tree: cursor.tree,
    files: ticks ? { [track.path]: tickedPlan(track, after) } : {},
    message: paragraphs.filter(Boolean).join('\n\n'),
  };
}

function tickedTasks(tasks: readonly TaskState[]): TaskState[] {
  return tasks.filter(({ proof }) => proof === 'proven' || proof === 'checked');
}

function tickedPlan(track: Track, tasks: readonly TaskState[]): string {
  const ids = new Set(tickedTasks(tasks).map(({ id }) => id));
  return tickTasks(
    track.plan,
    track.tasks.filter(({ id }) => ids.has(id)),
  );
}

function integrate(state: CampaignState): Action {
  const pending = passPhase(state, 'integrate', {
    except: ['merge'],
    onFailure: (receipt) => afterFailedIntegration(state, receipt),
  });
  return (
    pending ?? {
      kind: 'finish',
      ending: { status: 'ready', signal: null, reason: state.verdicts['clean-checkout']?.reason ?? '' },
    }
  );
}

/** The first failure gives up. If a person resumes and it fails again, the agent gets it as a task. */
export function afterFailedIntegration(state: CampaignState, receipt: Row<'receipt'>): Action {
  // A repair that only declares a removed test leaves the tree as it was, and yet may change the verdict.
  if (state.autodev.replies.some(({ seq, reply }) => seq > receipt.seq && reply.changed_tests))
    return { kind: 'gate', gate: receipt.gate, subject: receipt.subject };
  if (!state.autodev.mayRepair) return giveUp('integration', receipt.reason);
  const title = `Make the branch pass the ${receipt.gate} gate`;
  const text = `${title}. It runs without the files that git ignores. ${receipt.reason}\n\n${fenced(lastLines(receipt.tail, 50))}`;
  return record(addedTasks(state, 'repair', [{ title, text }]));
}

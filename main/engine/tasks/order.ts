import { basename } from 'node:path';
import { z } from 'zod';
import { isAside } from '#shared/ledger/lane.ts';
import type { Entry } from '#shared/ledger/rows.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { isSilent, sortTasks } from '#shared/tasks/graph.ts';
import type { TaskState } from '#shared/tasks/state.ts';
import { keepStart } from '#shared/text.ts';
import { record, type Action, type TurnAction } from '../director/mode.ts';
import { replyBlock } from '../director/reply-block.ts';

const idSchema = z.union([z.string(), z.number()]).transform((id) => String(id).trim());
const answerSchema = z.object({ needs: z.record(z.string(), z.array(idSchema)) });

const openInPlan = ({ work }: LaneState): TaskState[] =>
  work.tasks.filter(({ proof, origin }) => proof === null && origin === 'plan');

/** The agent is asked once, and only if the plan is silent about a task that has another before it. */
export function isOrderDue(state: LaneState): boolean {
  const inHand = state.lanes.flatMap(({ cursor }) => cursor?.slice ?? []);
  return (
    state.work.order === undefined &&
    openInPlan(state).some((task, index) => index > 0 && isSilent(task) && !inHand.includes(task.id))
  );
}

export function orderTurn(state: LaneState): TurnAction {
  const { track } = state.work;
  const planFile = basename(track?.path ?? 'plan.md');
  return {
    kind: 'turn',
    step: 'order',
    task: '0',
    attempt: 1,
    conversation: 'order',
    brief: 'order-brief',
    instruction: 'order',
    optional: true,
    protect: 'everything',
    documents: { [planFile]: track?.plan ?? '', ...(track?.spec && { 'specification.md': track.spec }) },
    view: {
      track: state.start.name,
      planFile,
      hasSpec: !!track?.spec,
      tasks: openInPlan(state).map(({ id, title, needs }) => ({
        id,
        title: keepStart(title, 200),
        stated: needs && (needs.join(', ') || 'nothing'),
      })),
    },
  };
}

/** The row for an `order` turn that has just ended, if one has. */
export function recordOrder(state: LaneState): Action | null {
  const { result } = state.lane;
  if ((result?.type !== 'turn_ended' && result?.type !== 'turn_skipped') || !isAside(result)) return null;
  return record(result.type === 'turn_ended' ? readOrder(state, result.text) : unusable(result.reason));
}

const unusable = (reason: string): Entry<'ordered'> => ({ type: 'ordered', needs: null, reason });

function readOrder(state: LaneState, message: string): Entry<'ordered'> {
  const block = replyBlock(message, ['needs']);
  const answer = 'json' in block ? answerSchema.safeParse(block.json).data?.needs : undefined;
  if (!answer) return unusable('The agent’s answer is not in the form that was asked for.');
  const known = new Set([...(state.work.track?.tasks ?? []), ...state.work.tasks].map(({ id }) => id));
  const unknown = Object.entries(answer)
    .flat(2)
    .find((id) => !known.has(id));
  if (unknown !== undefined) return unusable(`The agent names a task "${keepStart(unknown, 50)}", and there is none.`);
  const open = openInPlan(state);
  const needs = Object.fromEntries(
    open.filter(isSilent).map(({ id }) => [id, [...new Set(Object.hasOwn(answer, id) ? answer[id] : [])]]),
  );
  const { cycle } = sortTasks(open, needs);
  return cycle
    ? unusable(`The agent’s answer has a cycle: ${cycle.join(' needs ')}.`)
    : { type: 'ordered', needs, reason: '' };
}

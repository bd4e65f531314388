import type { LaneState } from '#shared/ledger/state.ts';
import type { Cursor } from '#shared/tasks/rows.ts';

export function freshCursor(task: string, { head, lane: { incoming, base } }: LaneState): Cursor {
  // Resolving a conflict adds no behaviour, so it has no red step.
  const step = incoming ? 'green' : 'red';
  const { tree } = incoming ?? head;
  return {
    slice: [task],
    task,
    step,
    turns: 0,
    next: base ? 'rebase' : 'turn',
    tree,
    red: null,
    declared: {},
    feedback: null,
    proof: null,
  };
}

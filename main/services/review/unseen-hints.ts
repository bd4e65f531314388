import { addedTasks } from '#main/engine/tasks/added-tasks.ts';
import { BelayError } from '#shared/errors.ts';
import { unseenHints } from '#shared/ledger/lane.ts';
import type { Entry } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { keepStart } from '#shared/text.ts';

/** A task for each hint that came too late for the campaign's last turn. */
export function hintTasks(state: CampaignState): Entry {
  const hints = unseenHints(state);
  if (state.status !== 'ready' || hints.length === 0)
    throw new BelayError('wrong_state', `${state.start.id} has no hint that it finished without.`);
  const drafts = hints.map(({ text }) => ({ title: keepStart(text.split('\n')[0] ?? '', 100), text }));
  return addedTasks(state, 'review', drafts);
}

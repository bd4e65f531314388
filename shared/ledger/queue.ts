import type { Row } from './rows.ts';
import type { CampaignState } from './state.ts';

/** Folded before anything else, so that resuming after a wait in the queue is the same as resuming without one. */
export function foldQueue(state: CampaignState, row: Row): void {
  if (row.type === 'queued') {
    state.beforeQueue ??= { status: state.status, signal: state.signal };
    Object.assign(state, { status: 'queued', queuedAt: row.at, signal: null, reason: '', report: null });
  }
  if (row.type === 'resumed') Object.assign(state, state.beforeQueue, { beforeQueue: undefined });
}

import { inPanel, type Advice } from '../advice.ts';
import type { Row } from './rows.ts';
import type { CampaignState, Status } from './state.ts';

type Details = Partial<Pick<CampaignState, 'signal' | 'reason' | 'report'> & Omit<Advice, 'message'>>;

function setStatus(state: CampaignState, status: Status, details: Details = {}): void {
  const { signal = null, reason = '', report = null, panel, button } = details;
  state.status = status;
  state.signal = signal;
  state.reason = reason;
  state.advice = inPanel({ message: reason, panel, button });
  state.report = report;
}

/** Folded before anything else, so that resuming after a wait in the queue is the same as resuming without one. */
export function foldQueue(state: CampaignState, row: Row): void {
  if (row.type === 'queued') {
    state.beforeQueue ??= { status: state.status, signal: state.signal };
    state.queuedAt = row.at;
    setStatus(state, 'queued');
  }
  if (row.type === 'resumed' && state.beforeQueue) {
    state.status = state.beforeQueue.status;
    state.signal = state.beforeQueue.signal;
    state.beforeQueue = undefined;
  }
}

/** Folded last, so that the other parts see the status that a row found. */
export function foldStatus(state: CampaignState, row: Row): void {
  switch (row.type) {
    case 'resumed':
      if (state.status === 'gave_up') restartBudget(state);
      setStatus(state, 'running');
      state.agent = row.agent;
      state.settings = row.settings;
      state.waitingAt = null;
      delete state.endedIn;
      // Whatever made a gate fail may have been mended since.
      state.verdicts = Object.fromEntries(Object.entries(state.verdicts).filter(([, it]) => it.verdict === 'pass'));
      break;
    case 'tasks_added':
      if (state.status !== 'ready') break;
      restartBudget(state);
      setStatus(state, 'stopped', { reason: 'It has new tasks from your review.' });
      break;
    case 'waiting':
      setStatus(state, 'waiting', { reason: row.question });
      state.waitingAt = row.gate;
      break;
    case 'refused':
      setStatus(state, 'refused', { ...row, reason: row.message });
      state.refusal = { code: row.code, message: row.message, panel: row.panel, button: row.button };
      break;
    case 'ended':
      setStatus(state, row.status, row);
      state.endedIn = { lane: row.lane, task: row.task };
      break;
    case 'discarded':
      state.status = 'discarded';
      state.signal = null;
      break;
    default:
  }
}

function restartBudget(state: CampaignState): void {
  state.budgetFrom = { elapsedMs: state.elapsedMs, usd: state.spend.usd ?? 0, tokens: state.spend.tokens ?? 0 };
}

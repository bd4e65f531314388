import { foldAgents } from '../agents/fold.ts';
import { noTasks, foldTasks } from '../tasks/state.ts';
import { emptyResearch, foldResearch } from '../autoresearch/state.ts';
import { freshFailcount } from '../policy/failcount.ts';
import { foldQueue } from './queue.ts';
import type { Row, Spend } from './rows.ts';
import { campaignSubject, changesCommands, mergeSubject, type CampaignState } from './state.ts';

export function initialState(start: Row<'started'>): CampaignState {
  const { workspace, tree, agent, settings } = start;
  return {
    start,
    workspace,
    tree,
    agent,
    settings,
    seq: start.seq,
    updatedAt: start.at,
    status: 'running',
    signal: null,
    reason: '',
    report: null,
    refusal: null,
    settled: false,
    waitingAt: null,
    head: { commit: start.base_commit, tree },
    baseCommit: start.base_commit,
    incoming: undefined,
    commits: [],
    receipts: [],
    verdicts: {},
    reference: null,
    baselineMs: 0,
    open: null,
    outcome: null,
    lastTurn: null,
    hints: [],
    failcount: freshFailcount(0),
    workedMs: 0,
    elapsedMs: 0,
    spend: { usd: null, tokens: null },
    unpricedAgents: [],
    budgetFrom: { elapsedMs: 0, usd: 0, tokens: 0 },
    blockedHosts: [],
    merge: null,
    work: noTasks(),
    research: emptyResearch(tree),
  };
}

/** Applies one row in place, so that the cost of a row does not grow with the ledger. It decides nothing. */
export function fold(state: CampaignState, row: Row): void {
  if (state.status === 'running' && !mayFollowDeath(row)) {
    state.elapsedMs += Math.max(0, Date.parse(row.at) - Date.parse(state.updatedAt));
  }
  state.seq = row.seq;
  state.updatedAt = row.at;
  state.failcount = row.failcount ?? state.failcount;
  foldQueue(state, row);
  foldResearch(state, row);
  foldAgents(state, row);
  foldTasks(state, row);
  foldReference(state, row);
  foldAction(state, row);
  foldStatus(state, row);
}

/** The gap before these rows can be time with no runner. */
function mayFollowDeath(row: Row): boolean {
  const byAPerson = ['resumed', 'hint', 'discarded', 'tasks_added', 'merge_intended', 'merged', 'merge_abandoned'];
  if (row.type === 'queued') return true;
  return byAPerson.includes(row.type) || isMergeGate(row) || (row.type === 'ended' && row.status === 'stopped');
}

function isMergeGate(row: Row): boolean {
  return (row.type === 'gate_started' || row.type === 'receipt') && row.subject === mergeSubject;
}

function foldReference(state: CampaignState, row: Row): void {
  if (row.type === 'resumed' && changesCommands(state, row)) {
    state.reference = null;
    delete state.verdicts.baseline;
  }
  if (row.type !== 'receipt' || row.verdict !== 'pass' || !row.facts.commands) return;
  if (row.gate === 'baseline') state.baselineMs = row.duration_ms;
  if (row.gate === 'baseline' || row.gate === 'green')
    state.reference = { commands: row.facts.commands, results: row.tests?.results ?? null };
}

function foldAction(state: CampaignState, row: Row): void {
  // Judging a merge must not make an interrupted campaign forget the turn or the commit that a resume has to finish.
  if (isMergeGate(row) && state.open && state.open.type !== 'gate_started') {
    if (row.type === 'receipt') state.receipts.push(row);
    return;
  }
  switch (row.type) {
    case 'turn_started':
    case 'gate_started':
    case 'commit_intended':
    case 'paused':
      state.open = row;
      break;
    case 'turn_ended':
      if (row.outcome === 'done' || row.outcome === 'stalled') {
        const startedAt = state.open?.seq ?? row.seq;
        state.hints = state.hints.filter((hint) => hint.seq > startedAt);
        state.outcome = row;
      }
      Object.assign(state, { open: null, lastTurn: row, tree: row.tree, spend: addSpend(state.spend, row.spend) });
      state.workedMs += row.worked_ms;
      break;
    case 'receipt':
      state.receipts.push(row);
      state.open = null;
      if (row.subject === campaignSubject) state.verdicts[row.gate] = row;
      else if (row.subject !== mergeSubject) state.outcome = row;
      break;
    case 'committed':
      state.commits.push(row);
      Object.assign(state, { baseCommit: state.incoming?.commit ?? state.baseCommit, incoming: undefined });
      Object.assign(state, { open: null, outcome: row, tree: row.tree, head: { commit: row.commit, tree: row.tree } });
      break;
    case 'parked':
      Object.assign(state, { outcome: row, tree: row.tree, incoming: undefined });
      break;
    case 'tasks_added':
      if (row.incoming) Object.assign(state, { incoming: row.incoming, tree: row.incoming.tree, settled: false });
      break;
    case 'hint':
      state.hints.push(row);
      break;
    case 'host_blocked':
      state.blockedHosts.push(row.host);
      break;
    default:
  }
}

function foldStatus(state: CampaignState, row: Row): void {
  switch (row.type) {
    case 'resumed': {
      const { workspace, tree, agent, settings } = row;
      if (state.status === 'gave_up') restartBudget(state);
      Object.assign(state, { workspace, tree, agent, settings });
      Object.assign(state, {
        status: 'running',
        signal: null,
        reason: '',
        report: null,
        settled: false,
        waitingAt: null,
      });
      if (state.open?.type !== 'commit_intended') state.open = null;
      // Whatever made a gate fail may have been mended since.
      state.verdicts = Object.fromEntries(Object.entries(state.verdicts).filter(([, it]) => it.verdict === 'pass'));
      break;
    }
    case 'tasks_added':
      if (state.status !== 'ready') break;
      restartBudget(state);
      Object.assign(state, { status: 'stopped', reason: 'It has new tasks from your review.', report: null });
      break;
    case 'waiting':
      Object.assign(state, { status: 'waiting', waitingAt: row.gate, reason: row.question });
      break;
    case 'refused':
      Object.assign(state, {
        status: 'refused',
        reason: row.message,
        refusal: { code: row.code, message: row.message },
      });
      break;
    case 'ended':
      Object.assign(state, { status: row.status, signal: row.signal, reason: row.reason, report: row.report });
      state.settled = row.settled;
      break;
    case 'merge_intended':
      state.merge = { intent: row, done: false, statusBefore: state.status, signalBefore: state.signal };
      break;
    case 'merged':
      Object.assign(state, { status: 'merged', signal: null });
      if (state.merge) state.merge.done = true;
      break;
    case 'merge_abandoned':
      // A merge by hand has no intent, and is noticed only for a campaign that was ready.
      state.status = state.merge?.statusBefore ?? 'ready';
      state.signal = state.merge?.signalBefore ?? null;
      state.merge = null;
      break;
    case 'discarded':
      Object.assign(state, { status: 'discarded', signal: null });
      break;
    default:
  }
}

function restartBudget(state: CampaignState): void {
  state.budgetFrom = { elapsedMs: state.elapsedMs, usd: state.spend.usd ?? 0, tokens: state.spend.tokens ?? 0 };
}

function addSpend(total: Spend, more: Spend): Spend {
  const add = (a: number | null, b: number | null): number | null =>
    a === null && b === null ? null : (a ?? 0) + (b ?? 0);
  return { usd: add(total.usd, more.usd), tokens: add(total.tokens, more.tokens) };
}

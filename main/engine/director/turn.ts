import type { AgentFailure } from '#main/runtime/agents/failure.ts';
import { recordOf } from '#main/runtime/agents/profile.ts';
import type { Agent, TurnResult } from '#main/runtime/agents/worker.ts';
import type { Change } from '#main/system/git/objects.ts';
import { renderPrompt } from '#main/system/protocol/prompts.ts';
import { isAside } from '#shared/ledger/lane.ts';
import type { Row } from '#shared/ledger/rows.ts';
import { limits } from '#shared/limits.ts';
import { freshFailcount, timeLeft } from '#shared/policy/failcount.ts';
import type { Ending } from '../reports/progress.ts';
import { endingFor } from './agent-ending.ts';
import { stopAgents } from './agent-pool.ts';
import { budgetProblem, hoursLeftMs } from './budget.ts';
import { campaignRef } from './commits.ts';
import type { Context } from './context.ts';
import type { TurnAction } from './mode.ts';
import { preparePrompt } from './prompts.ts';
import { withhold } from './withhold.ts';
import { WorkTimer } from './work-timer.ts';

/** Gives the agent a turn, unless the campaign has to give up first. A failure of the agent itself costs no failcount. */
export async function takeTurn(context: Context, action: TurnAction): Promise<Ending | undefined> {
  const { agents, reviewers, escalations, budget, ledger } = context;
  const pool = action.forReviewer ? reviewers : (escalations[(action.escalation ?? 0) - 1] ?? agents);
  // Two agents cannot run at once in one workspace, since they share its home.
  await stopAgents(context, pool);
  try {
    return await tryUntilAnswered({ ...context, agents: pool }, action);
  } finally {
    budget.forget(ledger.state.lane.id);
    if (action.forReviewer && pool !== agents) await pool.stop();
  }
}

async function tryUntilAnswered(context: Context, action: TurnAction): Promise<Ending | undefined> {
  const { mode, ledger, agents, budget, stop } = context;
  let failure: AgentFailure | null = null;
  do {
    const ending = reasonToGiveUp(context, action);
    if (ending) return skipOrEnd(context, action, ending, failure);
    if (budget.isSpent) {
      // Other lanes' turns have spent the rest, and the mode can act on that once they have recorded it.
      await context.nextChange();
      break;
    }
    failure = await attempt(context, action, await agents.next(action.conversation, stop), failure);
    // With the budget or the task's time spent, the mode is asked again, since it may have a better way than giving up.
  } while (failure && !budgetProblem(ledger.state) && !mode.stuck(ledger.state));
  return undefined;
}

/** An agent that went round in a circle, and an entry of `escalate` that cannot run, leave one task stuck and end nothing. */
function skipOrEnd(
  { ledger, agents }: Context,
  action: TurnAction,
  ending: Ending,
  failure: AgentFailure | null,
): Ending | undefined {
  const { signal, reason } = ending;
  const circled = !!failure && !!agents.exhausted && signal === 'no_progress' && !!ledger.state.lane.cursor;
  if (!action.optional && !circled && !(action.escalation && agents.exhausted)) return ending;
  ledger.append({ type: 'turn_skipped', ...placeOf(action), reason, ...(!action.optional && signal && { signal }) });
  if (circled) agents.reinstate();
  return undefined;
}

function placeOf(action: TurnAction): Pick<TurnAction, 'step' | 'task' | 'attempt'> {
  return { step: action.step, task: action.task, attempt: action.attempt };
}

function reasonToGiveUp(
  { mode, ledger, agents: { exhausted }, sleep }: Context,
  action: TurnAction,
): Ending | undefined {
  sleep.check();
  const { state } = ledger;
  if (exhausted) return endingFor(exhausted, state);
  const reason = budgetProblem(state);
  const stuck = isAside(action) ? undefined : mode.stuck(state);
  return stuck ?? (reason ? { status: 'gave_up', signal: 'budget', reason } : undefined);
}

async function attempt(
  context: Context,
  action: TurnAction,
  agent: Agent,
  earlier: AgentFailure | null,
): Promise<AgentFailure | null> {
  const { ledger, workspace, agents, budget, clock, sleep, stop } = context;
  const place = placeOf(action);
  const before = ledger.state.lane.tree;
  // The agent's allow-list is fixed as it starts.
  if (workspace.refreshHosts()) await agent.stop();
  await workspace.workTree.checkout(before);
  const prompt = await preparePrompt(action, ledger.state, workspace);
  if (earlier) {
    const repetition = earlier.kind === 'repetition' && earlier.message;
    prompt.opening += `\n\n${renderPrompt('retry', { repetition })}`;
  }

  sleep.check();
  ledger.append({ type: 'turn_started', ...place, ...(action.escalation && { agent: recordOf(agent.profile) }) });
  workspace.workTree.markDirty();
  const { state } = ledger;
  const { id, workedMs } = state.lane;
  const failcount = isAside(action) ? freshFailcount(workedMs) : state.lane.failcount;
  using timer = new WorkTimer(
    clock,
    Math.min(timeLeft(failcount, state.settings.failcount, workedMs), hoursLeftMs(state)),
  );
  const result = await agent.turn(prompt, AbortSignal.any([stop, timer.expired]), {
    allowance: budget.allowanceOf(id),
    onMetered: (spent) => budget.count(id, spent),
    onPrompted(watch) {
      timer.start(() => watch.working);
      sleep.onWake.set(id, () => watch.wake());
    },
  });
  budget.count(id, () => result.spend);
  const worked_ms = Math.max(0, timer.stop() - result.lostMs);
  const stopped = stop.aborted;

  workspace.requireRoom();
  const work = await captureWork(context, before, action);
  const { text, spend, tools } = result;
  const pace = tools && { tools_used: tools.used, model_ms: Math.max(0, worked_ms - tools.ms) };
  const cutOff = timer.expired.aborted || result.overspent;
  const failure = result.failure ?? (work.tree === before && !stopped && !cutOff ? cutShort(result) : null);
  // The retry gets a fresh conversation, since this one would probably fail in the same way.
  if (failure) await agent.stop();
  const outcome = stopped ? 'cancelled' : failure ? 'error' : cutOff ? 'stalled' : 'done';
  const error = failure?.message ?? (outcome === 'stalled' ? whyCutOff(result) : null);
  ledger.append({ type: 'turn_ended', ...place, outcome, text, error, ...work, ...pace, worked_ms, spend });
  budget.forget(id);
  stop.throwIfAborted();
  sleep.check();
  agents.report(failure, worked_ms);
  return failure;
}

function whyCutOff({ overspent, waitingOn }: TurnResult): string | null {
  if (overspent) return 'The budget ran out, so the turn was cancelled.';
  return waitingOn === null ? null : `Time ran out while the agent was waiting on "${waitingOn}".`;
}

/** For a turn that left no work to judge: it is the model that stopped, and not the task that failed. */
function cutShort({ stopReason }: TurnResult): AgentFailure | null {
  return ['refusal', 'max_tokens', 'max_turn_requests', 'cancelled'].includes(stopReason ?? '')
    ? { kind: 'cut_short', message: `The turn ended with "${stopReason}", and changed nothing.` }
    : null;
}

/** Snapshots what the turn left, under a ref, so that nothing the agent does later can lose it. */
async function captureWork(
  { ledger, workspace }: Context,
  before: string,
  action: TurnAction,
): Promise<Pick<Row<'turn_ended'>, 'tree' | 'changed' | 'nested' | 'withheld'>> {
  const { workTree, git } = workspace;
  const { protect, diff } = action;
  const {
    head,
    seq,
    lane: { incoming, lastTurn },
  } = ledger.state;
  const left = await workTree.snapshot();
  const [nested, sinceCommit] = await Promise.all([
    workTree.nestedRepositories(left),
    // Against the tree under review or the last commit, since a resume may have adopted such an edit along with the rest of a turn's files.
    git.diff(isAside(action) ? before : (diff?.to ?? (incoming ?? head).tree), left),
  ]);
  const isProtected = ({ path }: Change): boolean => protect === 'everything' || protect.includes(path);
  const own = sinceCommit.filter((change) => !isProtected(change));
  const { edits, reason } = await withhold(ledger.state, workspace, left, own);
  const undo = [
    ...sinceCommit.filter(isProtected).map((change) => ({ ...change.before, rawPath: change.rawPath })),
    ...edits,
  ];
  const tree = undo.length > 0 ? await workTree.checkoutEdited(left, undo) : left;
  // A file that is too large for any tree is an edit like the others.
  if (protect === 'everything' && reason) await workTree.scrub(tree, { ignored: false });
  // A turn that was cut short is taken again without a word, so the agent has yet to hear what was taken out of it.
  const untold = lastTurn?.outcome === 'error' || lastTurn?.outcome === 'cancelled' ? lastTurn.withheld : undefined;
  const withheld = protect === 'everything' ? undefined : reason || untold;
  if (tree !== head.tree) git.addRef(campaignRef(ledger.state, `turns/${seq}`), tree);
  const changed = (await git.diff(before, tree)).map(({ path }) => path);
  return { tree, changed: changed.slice(0, limits.pathsInRow), nested: nested.slice(0, limits.namesInRow), withheld };
}

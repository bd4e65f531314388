import type { AgentFailure } from '#main/runtime/agents/failure.ts';
import type { Agent, TurnResult } from '#main/runtime/agents/worker.ts';
import type { Change } from '#main/system/git/objects.ts';
import { renderPrompt } from '#main/system/protocol/prompts.ts';
import type { Row } from '#shared/ledger/rows.ts';
import { limits } from '#shared/limits.ts';
import { timeLeft } from '#shared/policy/failcount.ts';
import type { Ending } from '../reports/progress.ts';
import { endingFor } from './agent-ending.ts';
import { allowanceLeft, budgetProblem, hoursLeftMs } from './budget.ts';
import { campaignRef } from './commits.ts';
import type { Context } from './context.ts';
import type { TurnAction } from './mode.ts';
import { preparePrompt } from './prompts.ts';
import { withhold } from './withhold.ts';
import { WorkTimer } from './work-timer.ts';

/** Gives the agent a turn, unless the campaign has to give up first. A failure of the agent itself costs no failcount. */
export async function takeTurn(context: Context, action: TurnAction): Promise<Ending | undefined> {
  const { agents, reviewers } = context;
  if (!action.forReviewer || reviewers === agents) return tryUntilAnswered(context, action);
  // Two agents cannot run at once in one workspace, since they share its home.
  await agents.stop();
  try {
    return await tryUntilAnswered({ ...context, agents: reviewers }, action);
  } finally {
    await reviewers.stop();
  }
}

async function tryUntilAnswered(context: Context, action: TurnAction): Promise<Ending | undefined> {
  const { ledger, agents, stop } = context;
  let failure: AgentFailure | null = null;
  do {
    const ending = reasonToGiveUp(context);
    if (ending && !action.optional) return ending;
    if (ending) {
      ledger.append({ type: 'turn_skipped', ...placeOf(action), reason: ending.reason });
      break;
    }
    failure = await attempt(context, action, await agents.next(action.conversation, stop), failure);
    // With the budget spent, the mode is asked again, since it may want to close in order.
  } while (failure && !budgetProblem(ledger.state));
  return undefined;
}

function placeOf(action: TurnAction): Pick<TurnAction, 'step' | 'task' | 'attempt'> {
  return { step: action.step, task: action.task, attempt: action.attempt };
}

function reasonToGiveUp({ mode, ledger, agents: { exhausted }, sleep }: Context): Ending | undefined {
  sleep.check();
  const { state } = ledger;
  if (exhausted) return endingFor(exhausted, state);
  const reason = budgetProblem(state);
  return mode.stuck(state) ?? (reason ? { status: 'gave_up', signal: 'budget', reason } : undefined);
}

async function attempt(
  context: Context,
  action: TurnAction,
  agent: Agent,
  earlier: AgentFailure | null,
): Promise<AgentFailure | null> {
  const { ledger, workspace, agents, clock, sleep, stop } = context;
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
  ledger.append({ type: 'turn_started', ...place });
  workspace.workTree.markDirty();
  const { state } = ledger;
  const { failcount, workedMs } = state.lane;
  using timer = new WorkTimer(
    clock,
    Math.min(timeLeft(failcount, state.settings.failcount, workedMs), hoursLeftMs(state)),
  );
  const result = await agent.turn(prompt, AbortSignal.any([stop, timer.expired]), {
    allowance: allowanceLeft(state),
    onPrompted(watch) {
      timer.start(() => watch.working);
      sleep.onWake = () => watch.wake();
    },
  });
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
  { protect, diff }: TurnAction,
): Promise<Pick<Row<'turn_ended'>, 'tree' | 'changed' | 'nested' | 'withheld'>> {
  const { workTree, git } = workspace;
  const {
    head,
    seq,
    lane: { incoming, lastTurn },
  } = ledger.state;
  const left = await workTree.snapshot();
  const [nested, sinceCommit] = await Promise.all([
    workTree.nestedRepositories(left),
    // Against the tree under review or the last commit, since a resume may have adopted such an edit along with the rest of a turn's files.
    git.diff(diff?.to ?? (incoming ?? head).tree, left),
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

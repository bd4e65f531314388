import type { AgentFailure } from '#main/runtime/agents/failure.ts';
import type { AgentWorker, TurnResult } from '#main/runtime/agents/worker.ts';
import { refreshHosts } from '#main/runtime/workspace/sandboxed-workspace.ts';
import { requireRoom } from '#main/system/files/disk-space.ts';
import { addLooseRef } from '#main/system/git/refs.ts';
import { renderPrompt } from '#main/system/protocol/prompts.ts';
import type { Row } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { failcountSignal, timeLeft } from '#shared/policy/failcount.ts';
import { plural } from '#shared/text.ts';
import type { Ending } from '../reports/progress.ts';
import { endingFor } from './agent-ending.ts';
import { allowanceLeft, budgetProblem, hoursLeftMs } from './budget.ts';
import { campaignRef } from './commits.ts';
import type { Context } from './context.ts';
import type { TurnAction } from './mode.ts';
import { composePrompt, layDocuments } from './prompts.ts';
import { WorkTimer } from './work-timer.ts';

/** Gives the agent a turn, unless the campaign has to give up first. Its failure, or its provider's, is no failed task. */
export async function takeTurn(context: Context, action: TurnAction): Promise<Ending | undefined> {
  const { ledger, agent: crew, stop } = context;
  let failure: AgentFailure | null = null;
  do {
    crew.sleep.look();
    const { exhausted } = crew;
    const ending = exhausted ? endingFor(exhausted, ledger.state) : reasonToGiveUp(ledger.state);
    if (ending) return ending;
    failure = await attempt(context, action, await crew.next(action.conversation, stop), failure);
    // What a spent budget means is for the mode to say.
  } while (failure && !budgetProblem(ledger.state));
  return undefined;
}

function reasonToGiveUp(state: CampaignState): Ending | undefined {
  const { failcount, settings, workedMs } = state;
  const signal = failcountSignal(failcount, settings.failcount, workedMs);
  if (signal) {
    const reason = {
      red_phase: `The red step failed ${plural(failcount.red, 'time')}.`,
      green_phase: `The green step failed ${plural(failcount.green, 'time')} without getting closer.`,
      no_progress: `The agent worked for ${plural(settings.failcount.no_progress_minutes, 'minute')} without passing a gate.`,
    }[signal];
    return { status: 'gave_up', signal, reason };
  }
  const overBudget = budgetProblem(state);
  return overBudget ? { status: 'gave_up', signal: 'budget', reason: overBudget } : undefined;
}

async function attempt(
  context: Context,
  action: TurnAction,
  agent: AgentWorker,
  earlier: AgentFailure | null,
): Promise<AgentFailure | null> {
  const { ledger, workspace, agent: crew, stop } = context;
  const { state } = ledger;
  const place = { step: action.step, task: action.task, attempt: action.attempt };
  const before = state.tree;
  // The agent's allow-list is fixed as it starts.
  if (refreshHosts(workspace)) await agent.stop();
  await workspace.workTree.checkout(before);
  layDocuments(workspace.folders, action.documents);
  const prompt = composePrompt(action, state, workspace.folders);
  if (earlier) {
    const repetition = earlier.kind === 'repetition' && earlier.message;
    prompt.opening += `\n\n${renderPrompt('retry', { repetition })}`;
  }
  crew.sleep.look();
  ledger.append({ type: 'turn_started', ...place });
  workspace.workTree.markDirty();
  using clock = new WorkTimer(
    Math.min(timeLeft(state.failcount, state.settings.failcount, state.workedMs), hoursLeftMs(state)),
  );
  const result = await agent.turn(prompt, AbortSignal.any([stop, clock.expired]), {
    allowance: allowanceLeft(state),
    onPrompted(watch) {
      clock.start(() => watch.working);
      crew.sleep.onWake = () => watch.wake();
    },
  });
  const worked_ms = Math.max(0, clock.stop() - result.lostMs);
  const stopped = stop.aborted;
  requireRoom(workspace.folders.tree);
  const work = await captureWork(context, before, action.protect);
  const { text, spend } = result;
  const cutOff = clock.expired.aborted || result.overspent;
  const failure = result.failure ?? (work.tree === before && !stopped && !cutOff ? cutShort(result) : null);
  // The conversation that led there would lead there again.
  if (failure) await agent.stop();
  const outcome = stopped ? 'cancelled' : failure ? 'error' : cutOff ? 'stalled' : 'done';
  const error = failure?.message ?? (outcome === 'stalled' ? whyCutOff(result) : null);
  ledger.append({ type: 'turn_ended', ...place, outcome, text, error, ...work, worked_ms, spend });
  stop.throwIfAborted();
  crew.report(failure, worked_ms);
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
  { ledger, workspace, runner }: Context,
  before: string,
  protect: TurnAction['protect'],
): Promise<Pick<Row<'turn_ended'>, 'tree' | 'changed' | 'nested'>> {
  const { workTree, folders } = workspace;
  const { incoming, head, seq } = ledger.state;
  const left = await workTree.snapshot();
  const [nested, sinceCommit] = await Promise.all([
    workTree.nestedRepositories(left),
    // Against the last commit, since a resume may have adopted such an edit along with the rest of a turn's files.
    runner.diff((incoming ?? head).tree, left),
  ]);
  const undo = sinceCommit
    .filter(({ path }) => protect === 'everything' || protect.includes(path))
    .map((change) => ({ ...change.before, rawPath: change.rawPath }));
  const tree = undo.length > 0 ? await workTree.checkoutEdited(left, undo) : left;
  if (tree !== head.tree) addLooseRef(folders.gitDir, campaignRef(ledger.state, `turns/${seq}`), tree);
  const changed = (await runner.diff(before, tree)).map(({ path }) => path);
  return { tree, changed: changed.slice(0, limits.pathsInRow), nested: nested.slice(0, limits.namesInRow) };
}

import { setTimeout as delay } from 'node:timers/promises';
import { failcountSignal, timeLeft } from '#shared/failcount.ts';
import type { Row } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { plural } from '#shared/text.ts';
import type { AgentFailure, TurnResult } from '../agents/worker.ts';
import type { Change } from '../git/objects.ts';
import { setRef } from '../git/refs.ts';
import { requireRoom } from '../store/room.ts';
import { refreshHosts } from '../workspace/site.ts';
import { budgetProblem, hoursLeftMs } from './budget.ts';
import { WorkClock } from './clock.ts';
import { campaignRef } from './commits.ts';
import type { Context } from './context.ts';
import type { Ending, TurnAction } from './mode.ts';
import { composePrompt, layDocuments } from './prompts.ts';

const second = 1000;

/** How long to wait before each retry. An agent's or a provider's failure is never a failed task. */
const retryWaits: Record<AgentFailure['kind'], number[]> = {
  login: [],
  process: [0.2 * second, 1 * second],
  cut_short: [0.2 * second, 1 * second],
  provider: [2 * second, 10 * second, 30 * second],
  rate_limit: [5, 30, 120, 300, ...Array<number>(32).fill(900)].map((seconds) => seconds * second),
};

const remedies: Record<AgentFailure['kind'], string> = {
  login: 'The model refused the key or login. Check it, or run `belay login`, then resume.',
  process: 'The agent keeps failing. `belay doctor` tries it on its own; resume once that passes.',
  cut_short: 'The model keeps stopping before it does anything. Reword or split the task, or resume with a --hint.',
  provider: 'The model’s provider keeps failing. Resume when it is back.',
  rate_limit: 'The model’s usage limit has not lifted. Resume when it has.',
};

/** Gives the agent a turn, unless the campaign has to give up first. */
export async function takeTurn(context: Context, action: TurnAction): Promise<Ending | undefined> {
  const { ledger, stop } = context;
  for (let retries = 0; ; retries++) {
    const ending = reasonToGiveUp(ledger.state);
    if (ending) return ending;
    const failure = await attempt(context, action);
    if (!failure) return undefined;
    const wait = retryWaits[failure.kind][retries];
    if (wait === undefined)
      return { status: 'gave_up', signal: 'agent_error', reason: `${remedies[failure.kind]}\n${failure.message}` };
    ledger.append({ type: 'paused', reason: failure.message, until: new Date(Date.now() + wait).toISOString() });
    await delay(wait, undefined, { signal: stop });
  }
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

async function attempt(context: Context, action: TurnAction): Promise<AgentFailure | null> {
  const { ledger, site, agent, stop } = context;
  const { state } = ledger;
  const place = { step: action.step, task: action.task, attempt: action.attempt };
  const before = state.tree;
  // The agent's allow-list is fixed as it starts.
  if (refreshHosts(site)) await agent.stop();
  await site.workTree.checkout(before);
  layDocuments(site.workspace, action.documents);
  const prompt = composePrompt(action, state, site.workspace);
  ledger.append({ type: 'turn_started', ...place });
  site.workTree.markDirty();
  using clock = new WorkClock(
    Math.min(timeLeft(state.failcount, state.settings.failcount, state.workedMs), hoursLeftMs(state)),
  );
  const result = await agent.turn(prompt, AbortSignal.any([stop, clock.expired]), () => clock.start());
  const worked_ms = clock.stop();
  const stopped = stop.aborted;
  requireRoom(site.workspace.tree);
  const work = await captureWork(context, before, action.protect);
  const { text, spend } = result;
  const failure =
    result.failure ?? (work.tree === before && !stopped && !clock.expired.aborted ? cutShort(result) : null);
  // The conversation that led there would lead there again.
  if (failure) await agent.stop();
  const outcome = stopped ? 'cancelled' : failure ? 'error' : clock.expired.aborted ? 'stalled' : 'done';
  ledger.append({
    type: 'turn_ended',
    ...place,
    outcome,
    text,
    error: failure?.message ?? null,
    ...work,
    worked_ms,
    spend,
  });
  stop.throwIfAborted();
  return failure;
}

/** For a turn that left no work to judge: it is the model that stopped, and not the task that failed. */
function cutShort({ stopReason }: TurnResult): AgentFailure | null {
  return ['refusal', 'max_tokens', 'max_turn_requests', 'cancelled'].includes(stopReason ?? '')
    ? { kind: 'cut_short', message: `The turn ended with "${stopReason}", and changed nothing.` }
    : null;
}

/** Snapshots what the turn left, under a ref, so that nothing the agent does later can lose it. */
async function captureWork(
  { ledger, site, bench }: Context,
  before: string,
  protect: TurnAction['protect'],
): Promise<Pick<Row<'turn_ended'>, 'tree' | 'changed' | 'nested'>> {
  const snapshot = await site.workTree.snapshot();
  const isProtected = ({ path }: Change): boolean => protect === 'everything' || protect.includes(path);
  // Against the last commit, since a resume may have adopted such an edit along with the rest of a turn's files.
  const dropped = (await bench.diff((ledger.state.incoming ?? ledger.state.head).tree, snapshot.tree)).filter(
    isProtected,
  );
  const undo = dropped.map((change) => ({ ...change.before, rawPath: change.rawPath }));
  const tree = undo.length > 0 ? await site.workTree.checkoutEdited(snapshot.tree, undo) : snapshot.tree;
  if (tree !== ledger.state.head.tree)
    await setRef(site.workspace.gitDir, campaignRef(ledger.state, `turns/${ledger.state.seq}`), tree);
  const changed = (await bench.diff(before, tree)).map(({ path }) => path);
  return { tree, changed: changed.slice(0, limits.pathsInRow), nested: snapshot.nested.slice(0, limits.namesInRow) };
}

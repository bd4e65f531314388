import { writeFileSync } from 'node:fs';
import type { Agent } from '#main/runtime/agents/worker.ts';
import { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { commandCheck, runGate } from '#main/runtime/gates/run-gate.ts';
import type { Executor } from '#main/runtime/jobs/job.ts';
import type { Workspace } from '#main/runtime/workspace/workspace.ts';
import type { Clock } from '#main/system/platform/clock.ts';
import { rowRedactor } from '#main/system/secrets/rows.ts';
import { LaneLedger } from '#main/system/store/lane-ledger.ts';
import type { Ledger } from '#main/system/store/ledger.ts';
import { toProblem } from '#shared/errors.ts';
import { campaignSubject } from '#shared/ledger/state.ts';
import { findGate } from '#shared/schemas/pack.ts';
import type { Ending } from '../reports/progress.ts';
import { AgentPool } from './agent-pool.ts';
import { commit, park } from './commits.ts';
import type { Context } from './context.ts';
import { endCampaign, settleWorkspace } from './ending.ts';
import type { Action, Mode } from './mode.ts';
import { rejoinJobs } from './rejoin.ts';
import { SleepWatch } from './sleep.ts';
import { takeTurn } from './turn.ts';
import { requireNothingToWithhold } from './withhold.ts';

/** The director reaches the world only through these, so a test can give it ones that live in memory. */
export interface DirectorOptions {
  mode: Mode;
  ledger: Ledger;
  workspace: Workspace;
  executor: Executor;
  /** The chosen agent, then its fallbacks. */
  agents: [Agent, ...Agent[]];
  reviewer?: Agent;
  clock: Clock;
  stop: AbortSignal;
}

/** Runs a campaign until it needs a person. */
export async function direct(options: DirectorOptions): Promise<void> {
  const { mode, workspace, executor, clock, stop } = options;
  options.ledger.redact = rowRedactor(workspace.spellings);
  const ledger = new LaneLedger(options.ledger);
  using sleep = new SleepWatch(ledger, clock);
  await using agents = new AgentPool(options.agents, { ledger, workspace, clock });
  await using reviewers = options.reviewer ? new AgentPool([options.reviewer], { ledger, workspace, clock }) : agents;
  const runner = new CommandRunner({
    workspace,
    executor,
    outputFolder: ledger.files.output,
    signal: stop,
    clock,
    secrets: options.agents[0].profile.secrets,
    stopAgent: () => agents.stop(),
  });
  const context = { mode, ledger, workspace, runner, agents, reviewers, clock, sleep, stop };
  const ending = await runLane(context);
  if (ending) await endCampaign(context, options.ledger, ending);
}

/** Asks the mode what comes next, does it, and records the result. A wait for a person and a refusal are no ending. */
async function runLane(context: Context): Promise<Ending | undefined> {
  const { mode, ledger, stop } = context;
  try {
    await rejoinJobs(context);
    while (ledger.state.status === 'running') {
      stop.throwIfAborted();
      const ending = await perform(context, mode.next(ledger.state));
      if (ending) return ending;
    }
    return undefined;
  } catch (error) {
    if (stop.aborted) return { status: 'stopped', signal: null, reason: 'You stopped it.' };
    const { code, message } = toProblem(error);
    if (code === 'bug') throw error;
    return { status: 'gave_up', signal: 'environment', reason: message };
  }
}

async function perform(context: Context, action: Action): Promise<Ending | undefined> {
  const { ledger } = context;
  // Gates that follow one another share a cluster's node, as the pairs of a comparison must.
  if (action.kind !== 'gate') await context.runner.executor.release?.();
  switch (action.kind) {
    case 'turn':
      return takeTurn(context, action);
    case 'finish':
      return action.ending;
    case 'gate':
      await decideGate(context, action.gate, action.subject);
      break;
    case 'commit':
      await commit(context, action);
      break;
    case 'park':
      await park(context);
      break;
    case 'record':
      for (const entry of action.entries) ledger.append(entry);
      break;
    case 'refuse':
      ledger.append({ type: 'refused', ...action.problem });
  }
  return undefined;
}

/** By the built-in check of its name, else by its command, else by a person. No gate passes by default. */
async function decideGate(context: Context, gate: string, subject: string): Promise<void> {
  const { mode, ledger, runner } = context;
  const { command, procedure = gate } = findGate(ledger.state.start.pack, gate) ?? {};
  const {
    head,
    lane: { tree },
  } = ledger.state;
  if (subject !== campaignSubject) await requireNothingToWithhold(ledger.state, context.workspace);
  const builtIn = Object.hasOwn(mode.checks, gate) ? mode.checks[gate] : undefined;
  const check =
    builtIn ?? (command ? commandCheck(command, subject === campaignSubject ? head.tree : tree) : undefined);
  if (check) {
    await runGate({ ledger, runner, gate, subject, check });
    return;
  }
  const draft = mode.draft(ledger.state);
  if (draft) writeFileSync(ledger.files.draft, draft);
  // The wait may be long, and finished work must outlive its workspace.
  if (ledger.state.commits.length > 0) await settleWorkspace(context);
  ledger.append({ type: 'waiting', gate, question: procedure });
}

import { writeFileSync } from 'node:fs';
import { commandCheck, runGate } from '#main/runtime/gates/run-gate.ts';
import { toProblem } from '#shared/errors.ts';
import { campaignSubject } from '#shared/ledger/state.ts';
import { findGate } from '#shared/schemas/pack.ts';
import type { Ending } from '../reports/progress.ts';
import { commit, park } from './commits.ts';
import type { Context } from './context.ts';
import { endCampaign, settleWorkspace } from './ending.ts';
import type { Action } from './mode.ts';
import { takeTurn } from './turn.ts';

/** The one loop. It asks the mode what comes next, does it, and records the result, until the campaign needs a person. */
export async function direct(context: Context): Promise<void> {
  const { mode, ledger, stop } = context;
  let ending: Ending | undefined;
  try {
    while (!ending && ledger.state.status === 'running') {
      stop.throwIfAborted();
      ending = await perform(context, mode.next(ledger.state));
    }
  } catch (error) {
    const problem = toProblem(error);
    if (stop.aborted) ending = { status: 'stopped', signal: null, reason: 'You stopped it.' };
    else if (problem.code === 'bug') throw error;
    else ending = { status: 'gave_up', signal: 'environment', reason: problem.message };
  }
  if (ending) await endCampaign(context, ending);
}

async function perform(context: Context, action: Action): Promise<Ending | undefined> {
  const { ledger } = context;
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
  const { mode, ledger, runner, sandbox } = context;
  const { command, procedure = gate } = findGate(ledger.state.start.pack, gate) ?? {};
  const { head, tree } = ledger.state;
  const builtIn = Object.hasOwn(mode.checks, gate) ? mode.checks[gate] : undefined;
  const check =
    builtIn ?? (command ? commandCheck(command, subject === campaignSubject ? head.tree : tree) : undefined);
  if (check) {
    await runGate({ ledger, runner, sandbox, gate, subject, check });
    return;
  }
  const draft = mode.draft(ledger.state);
  if (draft) writeFileSync(ledger.files.draft, draft);
  // The wait may be long, and finished work must outlive its workspace.
  if (ledger.state.commits.length > 0) await settleWorkspace(context);
  ledger.append({ type: 'waiting', gate, question: procedure });
}

import { writeFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { commandCheck, runGate } from '#main/runtime/gates/run-gate.ts';
import { campaignSubject } from '#shared/ledger/state.ts';
import { findGate } from '#shared/schemas/pack.ts';
import type { Ending } from '../reports/progress.ts';
import { commit, park } from './commits.ts';
import type { Context } from './context.ts';
import { settleWorkspace } from './ending.ts';
import type { Action } from './mode.ts';
import { rebase } from './rebase.ts';
import { takeTurn } from './turn.ts';
import { requireNothingToWithhold } from './withhold.ts';

/** The actions that need a workspace. */
export type Work = Extract<Action, { kind: 'turn' | 'gate' | 'commit' | 'park' | 'rebase' }>;

export async function perform(context: Context, action: Work): Promise<Ending | undefined> {
  switch (action.kind) {
    case 'turn':
      await context.checkout.setUp(context.runner);
      return takeTurn(context, action);
    case 'gate':
      await decideGate(context, action);
      break;
    case 'commit':
      await commit(context, action);
      break;
    case 'park':
      await park(context);
      break;
    case 'rebase':
      await rebase(context, action.parked);
  }
  return undefined;
}

/** By the built-in check of its name, else by its command, else by a person. No gate passes by default. */
async function decideGate(context: Context, action: Extract<Action, { kind: 'gate' }>): Promise<void> {
  const { gate, subject } = action;
  const { mode, ledger, runner } = context;
  const { command, procedure = gate } = findGate(ledger.state.start.pack, gate) ?? {};
  const {
    head,
    seq,
    lane: { tree },
  } = ledger.state;
  if (subject !== campaignSubject) await requireNothingToWithhold(ledger.state, context.workspace);
  // What another lane has found meanwhile may have made this gate needless.
  if (ledger.state.seq !== seq && !isDeepStrictEqual(mode.next(ledger.state), action)) return;
  const builtIn = Object.hasOwn(mode.checks, gate) ? mode.checks[gate] : undefined;
  const check =
    builtIn ?? (command ? commandCheck(command, subject === campaignSubject ? head.tree : tree) : undefined);
  if (check) {
    await runGate({ ledger, runner, gate, subject, check });
    return;
  }
  const draft = mode.draft(ledger.state);
  if (draft) writeFileSync(ledger.files.draft, draft);
  // The wait may be long, and finished work must outlive its workspace. A person may edit a draft's files there.
  if (ledger.state.commits.length > 0 || ledger.state.research.benchmarkOpen) await settleWorkspace(context);
  ledger.append({ type: 'waiting', gate, question: procedure });
}

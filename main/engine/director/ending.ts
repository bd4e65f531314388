import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { collect } from '#main/runtime/memory/collect.ts';
import { redact, redactData } from '#main/system/secrets/redact.ts';
import type { Ledger } from '#main/system/store/ledger.ts';
import { messageOf } from '#shared/errors.ts';
import type { Ending } from '../reports/progress.ts';
import { campaignRef, saveUnfinished } from './commits.ts';
import type { Context } from './context.ts';
import { recordEnding } from './record-ending.ts';

export async function endCampaign(context: Context, ledger: Ledger, found: Ending): Promise<void> {
  const ending = { ...found, reason: redact(found.reason, context.workspace.spellings) };
  await context.agents.stop();
  // Whatever ended the campaign may defeat this too, and the ending must still be recorded.
  const settled = await settleWorkspace(context).then(
    () => true,
    () => false,
  );
  await leaveResults(context, ending);
  recordEnding({ mode: context.mode, ledger }, ending, settled);
}

/** Before the last row, so that whoever sees the campaign end also finds its cards. It cannot break the ending. */
async function leaveResults({ mode, ledger, workspace }: Context, ending: Ending): Promise<void> {
  const state = { ...ledger.state, ...ending };
  try {
    for (const [name, text] of Object.entries(mode.exports?.(ledger.state) ?? {}))
      writeFileSync(join(ledger.files.folder, name), text);
    if (ending.status !== 'stopped')
      await collect(state, ledger.files, workspace.git, redactData(mode.findings(state), workspace.spellings));
  } catch (error) {
    console.error(`Not all of this campaign’s exports, cards and seeds could be filed: ${messageOf(error)}`);
  }
}

/** Leaves the work in progress in the work tree, and a copy of the branch that survives the workspace's deletion. */
export async function settleWorkspace({ ledger, workspace }: Context): Promise<void> {
  const { state } = ledger;
  const { lane, head, start } = state;
  // A turn whose end could not be recorded has its work in the files alone.
  const tree = lane.open?.type === 'turn_started' ? await workspace.workTree.snapshot() : lane.tree;
  await workspace.workTree.checkout(tree);
  await saveUnfinished(state, workspace.git, tree, 'unfinished');
  // Every ref of the campaign's, since they hold its parked work and the snapshots that gates compare with.
  const branch = head.commit === start.base_commit ? [] : [`refs/heads/${start.branch}`];
  await workspace.backUp(ledger.files, [campaignRef(state, ''), ...branch], start.base_commit);
}

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { collect } from '#main/runtime/memory/collect.ts';
import { redact, redactData } from '#main/system/secrets/redact.ts';
import type { Ledger } from '#main/system/store/ledger.ts';
import { messageOf } from '#shared/errors.ts';
import { hasLanes, isAside } from '#shared/ledger/lane.ts';
import type { Ending } from '../reports/progress.ts';
import { stopAgents } from './agent-pool.ts';
import { campaignRef, shelve } from './commits.ts';
import type { Context } from './context.ts';
import { recordEnding, stateAtEnd } from './record-ending.ts';

/** `lanes` are those that have a workspace. */
export async function endCampaign(lanes: [Context, ...Context[]], ledger: Ledger, found: Ending): Promise<void> {
  const [context, ...further] = lanes;
  const ending = { ...found, reason: redact(found.reason, context.workspace.spellings) };
  await Promise.all(lanes.map((lane) => stopAgents(lane)));
  await Promise.all(lanes.map(async ({ runner }) => runner.executor.release?.()));
  // Whatever ended the campaign may defeat this too, and the ending must still be recorded.
  const outcomes = [
    ...(await Promise.allSettled(further.map(settleFiles))),
    ...(await Promise.allSettled([settleWorkspace(context)])),
  ];
  const settled = outcomes.every(({ status }) => status === 'fulfilled');
  await leaveResults(context, ending);
  recordEnding({ mode: context.mode, ledger }, ending, settled);
}

/** Before the last row, so that whoever sees the campaign end also finds its cards. It cannot break the ending. */
async function leaveResults({ mode, ledger, workspace }: Context, ending: Ending): Promise<void> {
  const state = {
    ...stateAtEnd(ledger.state.campaign, ending),
    status: ending.status,
    signal: ending.signal,
    reason: ending.reason,
  };
  try {
    for (const [name, text] of Object.entries(mode.exports?.(ledger.state.campaign) ?? {}))
      writeFileSync(join(ledger.files.folder, name), text);
    if (ending.status !== 'stopped')
      await collect(state, ledger.files, workspace.git, redactData(mode.findings(state), workspace.spellings));
  } catch (error) {
    console.error(`Not all of this campaign’s exports, cards and seeds could be filed: ${messageOf(error)}`);
  }
}

/** Leaves the work in progress in the work tree, and a copy of the branch that survives the workspace's deletion. */
export async function settleWorkspace(context: Context): Promise<void> {
  const { ledger, workspace } = context;
  const state = ledger.state.campaign;
  const { head, start } = state;
  const tree = await settleFiles(context);
  if (hasLanes(state) && !ledger.state.lane.base) {
    await workspace.workTree.checkout(head.tree);
    workspace.workTree.attach({ branch: start.branch });
    await workspace.workTree.checkout(tree);
  }
  // Every ref of the campaign's, since they hold its parked work and the snapshots that gates compare with.
  const branch = head.commit === start.base_commit ? [] : [`refs/heads/${start.branch}`];
  await workspace.backUp(ledger.files, [campaignRef(state, ''), ...branch], start.base_commit);
}

async function settleFiles(context: Context): Promise<string> {
  const { ledger, workspace, checkout } = context;
  const { open, tree: recorded } = ledger.state.lane;
  // A turn whose end could not be recorded has its work in the files alone.
  const tree = open?.type === 'turn_started' && !isAside(open) ? await workspace.workTree.snapshot() : recorded;
  await checkout.follow();
  await workspace.workTree.checkout(tree);
  await shelve(context, tree, 'unfinished');
  return tree;
}

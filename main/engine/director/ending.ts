import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { collect } from '#main/runtime/memory/collect.ts';
import { keepLargeFiles } from '#main/runtime/workspace/external-files.ts';
import { git } from '#main/system/git/git.ts';
import { messageOf } from '#shared/errors.ts';
import type { Ending } from '../reports/progress.ts';
import { campaignRef, shelve } from './commits.ts';
import type { Context } from './context.ts';
import { recordEnding } from './record-ending.ts';

export async function endCampaign(context: Context, ending: Ending): Promise<void> {
  await context.agent.stop();
  // Whatever ended the campaign may defeat this too, and the ending must still be recorded.
  const settled = await settleWorkspace(context).then(
    () => true,
    () => false,
  );
  await leaveResults(context, ending);
  recordEnding(context, ending, settled);
}

/** Before the last row, so that whoever sees the campaign end also finds its cards. It cannot break the ending. */
async function leaveResults({ mode, ledger, workspace }: Context, ending: Ending): Promise<void> {
  const state = { ...ledger.state, ...ending };
  try {
    for (const [name, text] of Object.entries(mode.exports?.(ledger.state) ?? {}))
      writeFileSync(join(ledger.files.folder, name), text);
    if (ending.status !== 'stopped') await collect(state, ledger.files, workspace.folders.gitDir, mode.findings(state));
  } catch (error) {
    console.error(`Not all of this campaign’s exports, cards and seeds could be filed: ${messageOf(error)}`);
  }
}

/** Leaves the work in progress in the work tree, and a copy of the branch that survives the workspace's deletion. */
export async function settleWorkspace(context: Context): Promise<void> {
  const { ledger, workspace } = context;
  const { open, head, start } = ledger.state;
  // A turn whose end could not be recorded has its work in the files alone.
  const tree = open?.type === 'turn_started' ? await workspace.workTree.snapshot() : ledger.state.tree;
  await workspace.workTree.checkout(tree);
  await shelve(context, tree, 'unfinished');
  const { gitDir } = workspace.folders;
  // Every ref of the campaign's: parked work is there, and the snapshot that a green gate compares the tests with.
  const { text: own } = await git(gitDir, ['for-each-ref', '--format=%(refname)', campaignRef(ledger.state, '')]);
  const refs = [own, head.commit !== start.base_commit && `refs/heads/${start.branch}`].filter(Boolean);
  if (refs.length === 0) return;
  await keepLargeFiles(workspace.folders, ledger.files, [...refs.map(String), `^${start.base_commit}`]);
  await git(gitDir, ['bundle', 'create', '--progress', ledger.files.bundle, '--stdin'], {
    input: `${[...refs, `^${start.base_commit}`].join('\n')}\n`,
  });
}

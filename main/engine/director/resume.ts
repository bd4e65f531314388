import { rmSync } from 'node:fs';
import type { Workspace } from '#main/runtime/workspace/workspace.ts';
import { stoppedFlag } from '#main/system/store/campaign-files.ts';
import type { Ledger } from '#main/system/store/ledger.ts';
import { filesAreWork } from '#shared/ledger/lane.ts';
import type { Entry } from '#shared/ledger/rows.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { resumed } from '#shared/policy/failcount.ts';
import { saveUnfinished } from './commits.ts';

/**
 * The tree that a resume goes on from, in a workspace that still has the campaign's files. They are the work if a turn
 * was cut short or a person had them last. Otherwise a gate may have been rearranging them, so they are only saved.
 */
export async function adoptFiles(state: LaneState, { workTree, git }: Workspace): Promise<string> {
  const { lane } = state;
  const tree = await workTree.snapshot();
  if (filesAreWork(lane)) return tree;
  const known = [lane, state.start, ...state.commits].some((it) => it.tree === tree);
  if (!known) await saveUnfinished(state, git, tree, `rescued/${state.seq}`);
  return lane.tree;
}

/** Writes a row that takes up an earlier campaign. After giving up, that clears its failcount and its flag. */
export function reopen(ledger: Ledger, entry: Entry<'resumed' | 'queued'>): void {
  const {
    status,
    start,
    lanes: [{ failcount, workedMs }],
  } = ledger.state;
  rmSync(stoppedFlag(start.repo, start.name), { force: true });
  ledger.append({
    ...entry,
    failcount: resumed(failcount, status === 'gave_up' ? 'giving_up' : 'interruption', workedMs),
  });
}

/** Puts the branch and the files as the ledger has them. From there on, resuming is the director's ordinary loop. */
export async function restoreFiles(state: LaneState, workspace: Workspace): Promise<void> {
  const { head, lane, campaign } = state;
  const { branch } = state.start;
  const { workTree, git } = workspace;
  await git.setRef(`refs/heads/${branch}`, campaign.head.commit);
  await workTree.checkout(head.tree);
  workTree.attach(lane.base ? { commit: head.commit } : { branch });
  await workTree.checkout(lane.tree);
  await workspace.copyGrantedFiles();
}
